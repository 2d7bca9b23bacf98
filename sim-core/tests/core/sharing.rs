//! Links, snippets and lessons.

use crate::{analyze, assert_says, model, refusal};
use sim_base::random::mix;
use sim_engine::{edit, lesson, shown};
use sim_scenario::link::dictionary;
use sim_scenario::{link, presets, questions};
use sim_view::edit::Edit;
use sim_view::linked_view::LinkedView;
use sim_view::sliders::{self, Slider};
use sim_view::snippets;
use sim_view::tabs::View;
use std::path::Path;

fn busy_view() -> LinkedView {
    LinkedView {
        view: "jobs/gantt".to_owned(),
        camera: Some([120.0, -40.0, 1.25]),
        selection: vec!["node7".to_owned()],
        time: Some(4321.5),
        ..LinkedView::default()
    }
}

/// Checks that an edited copy of `text` and a view survive a link, and gives the link's length.
fn length_of_link_with_edits(text: &str) -> usize {
    let edits = "\n[edits]\nfail = [\"node1\", \"leaf1:33 -- spine1:1\"]\nremove = [\"node2\"]\n";
    let edited = text.replace("version = 1\n", "version = 1\nseed = 7\n") + edits;
    let view = busy_view();
    let fragment = link::encode_all(&edited, None, view.to_json().as_deref());
    assert_eq!(link::decode(&fragment).unwrap(), edited);
    assert_eq!(link::view::<LinkedView>(&fragment).unwrap(), view);

    let cut_fragment = &fragment[..fragment.len() - 3];
    assert_says(&link::view::<LinkedView>(cut_fragment).unwrap_err().message, "cut off");
    fragment.len()
}

#[test]
fn any_text_of_the_dictionary_with_a_few_edits_and_a_view_takes_under_500_characters() {
    for entry in dictionary::ENTRIES {
        let length = length_of_link_with_edits(entry.text);
        assert!(length < 440, "{} takes {length}", entry.key);
    }
}

#[test]
fn any_preset_with_a_few_edits_and_a_view_fits_a_chat_message() {
    for preset in presets::all() {
        let length = length_of_link_with_edits(preset.text);
        assert!(length < link::CHAT_LENGTH, "{} takes {length}", preset.key);
    }
}

fn crc32(text: &str) -> String {
    let mut crc = flate2::Crc::new();
    crc.update(text.as_bytes());
    format!("{:08x}", crc.sum())
}

#[test]
fn the_link_dictionary_never_changes() {
    let checksum = |entries: &[dictionary::Entry]| {
        let everything: String = entries.iter().map(|entry| format!("{}\n{}", entry.key, entry.text)).collect();
        crc32(&everything)
    };
    let (first_release, later) = dictionary::ENTRIES.split_at(16);
    let advice = "links refer to these texts: undo the change, and edit data/presets";
    assert_eq!([checksum(first_release), checksum(later)], ["41d6eaed", "32a59a1f"], "{advice}");
}

#[test]
fn only_an_edited_copy_of_a_preset_counts_as_changed() {
    let editions = include_str!("../../data/presets/editions.txt");
    for preset in presets::all() {
        let description = preset.text.lines().find(|line| line.starts_with("description = ")).unwrap();
        let edition = format!("{} {} {}", preset.key, crc32(description), crc32(preset.text));
        assert!(editions.contains(&edition), "add this line to data/presets/editions.txt: {edition}");
    }

    // The dictionary holds the oldest edition of each preset.
    let current_texts = presets::all().map(|preset| preset.text);
    let oldest_texts = dictionary::ENTRIES.iter().map(|entry| entry.text);
    for text in current_texts.chain(oldest_texts) {
        assert!(!presets::is_changed(text), "{text}");
        assert!(presets::is_changed(&format!("seed = 7\n{text}")), "{text}");
    }
    assert!(!presets::is_changed(presets::EMPTY));
    assert!(!presets::is_changed("description = \"Mine\""));
}

fn released_checksum(text: &str) -> String {
    let mut sum = 0;
    for byte in text.bytes() {
        sum = mix(sum, byte.into());
    }
    format!("{sum:x}")
}

/// Each release adds its own links, and none is ever changed.
#[test]
fn the_links_of_every_release_open_as_they_did() {
    let links_json = include_str!("../../../tests/released/links.json");
    let released_links: Vec<serde_json::Value> = serde_json::from_str(links_json).unwrap();
    assert!(released_links.len() > dictionary::ENTRIES.len(), "each text of the dictionary has a link");
    for released in released_links {
        let text = link::decode(released["link"].as_str().unwrap()).unwrap();
        assert_eq!(released_checksum(&text), released["text"], "{text}");
        let cluster = model(&text).cluster;
        let wiring: String = cluster.cable_ids().map(|cable| cluster.cable_name(cable)).collect();
        assert_eq!(released_checksum(&wiring), released["wiring"], "{text}");
    }
}

#[test]
fn names_stay_text_in_snippets() {
    let name = "\"><img onerror=x>](y)";
    let options = [("sliders", name.to_owned())];
    let embed =
        snippets::Embed { site: "https://h.example/x/", fragment: "#v1.a&s=b", name, height: 480, options: &options };
    let card = snippets::card("https://h.example/x/#v1.a&s=b", "p.png", name);
    for html in [embed.element(), embed.frame(), card.replacen("<img src=\"p.png\"", "", 1)] {
        assert!(!html.contains("<img"), "{html}");
        assert!(!html.contains("\"><i"), "{html}");
        assert!(html.contains("a&amp;s=b"), "{html}");
    }
    assert_eq!(snippets::markdown("l", "p.svg", name), r#"[![\"\>\<img onerror\=x\>\]\(y\)](p.svg)](<l>)"#);
}

#[test]
fn every_preset_has_a_question_and_a_view_that_answers_it() {
    let asked: Vec<&str> = questions::all().map(|question| question.key).collect();
    let presets: Vec<&str> = presets::all().map(|preset| preset.key).collect();
    assert_eq!(asked, presets, "data/presets/questions.txt needs a line for each preset, in this order");
    for question in questions::all() {
        View::from_path(question.view).unwrap();
    }
}

#[test]
fn every_slider_that_share_offers_has_stops_that_the_scenario_takes() {
    for preset in presets::EXAMPLES {
        let model = model(preset.text);
        let shown = shown::shown(&model, Default::default());
        let offers = sliders::offers(&shown);
        assert!(offers.iter().any(|(field, _)| field.key[0] == "fabric"), "{}", preset.key);
        for (_, entry) in offers {
            assert_eq!(sliders::entries(&entry).count(), 1, "{entry}");
            let Slider { key, stops } = Slider::parse(&entry).unwrap();
            let is_taken = |stop: &&String| {
                edit::apply(
                    &model,
                    &Edit::Set { key: key.split('.').map(String::from).collect(), value: stop.to_string() },
                )
                .is_ok()
            };
            assert!(stops.iter().filter(is_taken).nth(1).is_some(), "{}: {entry}", preset.key);
        }
    }
}

#[test]
fn every_lesson_file_is_on_offer() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("data/lessons");
    for file in folder.read_dir().unwrap() {
        let path = file.unwrap().path();
        if path.extension().is_some_and(|extension| extension == "toml") {
            let key = path.file_stem().unwrap();
            let is_listed = presets::LESSONS.iter().any(|lesson| key == lesson.key);
            assert!(is_listed, "add lesson!({key:?}) to presets::LESSONS");
        }
    }
}

#[test]
fn every_lesson_has_its_figures_and_a_goal_that_is_unmet_until_it_is_solved() {
    for preset in presets::LESSONS {
        let start = model(preset.text);
        let mut has_goal = false;
        let mut has_question = false;
        for step in 0..start.scenario().lesson.steps.len() {
            let page = lesson::page(&start, &start, step).unwrap();
            assert!(!format!("{page:?}").contains("no figure"), "{page:?}");
            has_question |= page.has_question();

            if !page.has_solution {
                continue;
            }
            let solved = lesson::restart::start_again(&start, preset.text, step + 1).unwrap();
            let solved_page = lesson::page(&solved, &start, step).unwrap();
            assert!(!page.are_goals_met(), "met from the start: {:?}", page.goals);
            assert!(solved_page.are_goals_met(), "unmet by the solution: {:?}", solved_page.goals);
            has_goal = true;
        }
        assert!(has_goal, "{} needs a goal with a solution", preset.key);
        assert!(has_question, "{} needs a question", preset.key);
    }
}

#[test]
fn a_lessons_numbers_follow_the_scenario_and_its_mistakes_are_placed() {
    let text = "{diameter}, {diameter with fabric.nodes=12}, {cables from fabric.nodes=8 to fabric.nodes=6}";
    let ring = model(&format!("[fabric]\nkind = 'ring'\nnodes = 8\n[[lesson.steps]]\ntext = '{text}'"));
    assert_eq!(lesson::page(&ring, &ring, 0).unwrap().text.open, "4 hops, 6 hops, 25% lower");

    let grow = Edit::SetAll(vec![("fabric.nodes".to_owned(), "20".to_owned())]);
    let larger = edit::apply(&ring, &grow).unwrap().model;
    assert_eq!(lesson::page(&larger, &ring, 0).unwrap().text.open, "10 hops, 6 hops, 25% lower");
    assert_eq!(analyze(&larger).fabric.nodes, 20);

    assert_says(
        &refusal("[[lesson.steps]]; text = '{diametre}'"),
        "line 2, column 1: unknown figure `diametre`; did you mean `diameter`?",
    );
    assert_says(
        &refusal("[[lesson.steps]]; choices = ['a']; answer = 2"),
        "line 3, column 1: `answer` is the number of one of",
    );
}
