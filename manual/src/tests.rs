use super::*;
use links::Target;
use std::path::PathBuf;

fn root() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("..")
}

#[test]
fn every_link_leads_somewhere_and_every_figure_has_a_place() {
    let mut faults = build(&root()).unwrap().faults;
    let mut links = Links::new(&root(), Vec::new());
    for path in ["CONTRIBUTING.md", "docs/architecture.md"] {
        page::render(path, &read(&root(), path).unwrap(), &mut links, &mut Figures::of(""));
    }
    faults.extend(links.faults);
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

#[test]
fn the_readme_lists_each_page_once() {
    let readme = read(&root(), FRONT_PAGE).unwrap();
    for folder in ["docs", "docs/walk-throughs"] {
        for entry in fs::read_dir(root().join(folder)).unwrap() {
            let name = entry.unwrap().file_name().into_string().unwrap();
            if name.ends_with(".md") {
                let cell = format!("]({folder}/{name}) |");
                assert_eq!(readme.matches(&cell).count(), 1, "rows of the README for {name}");
            }
        }
    }
}

#[test]
fn links_lead_to_pages_downloads_or_the_repository_and_broken_ones_are_named() {
    let mut links = Links::new(&root(), vec![FRONT_PAGE.to_owned()]);
    let mut follow = |link| links.follow("docs/files.md", link);
    assert_eq!(follow("../README.md#licence"), Target::Address("#overview/licence".to_owned()));
    assert_eq!(follow("walk-throughs/monday.txt"), Target::Download("monday.txt".to_owned()));
    assert_eq!(follow("../Cargo.toml"), Target::Repository("Cargo.toml".to_owned()));
    follow("../README.md#no-such-heading");
    follow("no-such-page.md");
    let expected = [
        "docs/files.md: the link to ../README.md#no-such-heading leads nowhere",
        "docs/files.md: the link to no-such-page.md leads nowhere",
    ];
    assert_eq!(links.faults, expected);
}

#[test]
fn anchors_are_those_of_github() {
    let markdown = "# What \"left\" means\n## Cores, RAM and `nvme_rate`\n## Jobs\n```\n# a comment\n```\n### Jobs";
    assert_eq!(page::anchors(markdown), ["what-left-means", "cores-ram-and-nvme_rate", "jobs", "jobs-1"]);
}
