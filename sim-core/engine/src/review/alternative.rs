//! The design and its alternative, side by side.

use super::answers::{Answers, Subject};
use super::html::Html;
use super::summary::KEY_FIGURES;
use super::{name_of, pictures};
use crate::comparison::changed_settings;
use sim_base::words::{counted, excerpt};
use sim_view::compare::{ChangedSetting, compare};
use sim_view::figure::Figure;
use sim_view::plans::{Table, Topic};

/// The summary spells out so many changed settings.
const MAX_SETTINGS_IN_SENTENCE: usize = 2;

const COMPARED: [(&str, Subject); 8] = [
    ("Power and cost", Subject::Topic(Topic::Costs)),
    ("Racks", Subject::Topic(Topic::Racks)),
    ("Fabric", Subject::Fabric),
    ("Collectives", Subject::Collectives),
    ("Training", Subject::Topic(Topic::Training)),
    ("Inference", Subject::Topic(Topic::Inference)),
    ("Failures", Subject::Topic(Topic::Failures)),
    ("Reliability", Subject::Topic(Topic::Reliability)),
];

/// What the alternative is, and the key figures in which it differs.
pub fn write_in_brief(html: &mut Html, design: &Answers, alternative: &Answers) {
    let [ours, theirs] = [design, alternative].map(|answers| {
        let figures = KEY_FIGURES.iter().filter_map(|&(subject, key)| answers.figure(subject, key));
        figures.cloned().collect::<Vec<Figure>>()
    });
    let mut table = figures_table("What changes", &ours, &theirs);
    table.rows.retain(|row| row[1] != row[2]);
    let mut sentence = describe(design, alternative);
    if table.rows.is_empty() {
        sentence += " It agrees with this design in every key figure.";
    }
    html.element("h3", "The alternative in brief");
    html.prose(r#"p class="answer""#, &sentence);
    html.markup("<div class=\"side-by-side\">\n");
    html.table(&table);
    html.markup("</div>\n");
}

fn describe(design: &Answers, alternative: &Answers) -> String {
    let name = name_of(alternative.model);
    let has_own_name = name != name_of(design.model);
    let subject = if has_own_name { format!("The alternative, “{name}”,") } else { "The alternative".to_owned() };
    let Some(mut settings) = settings(design, alternative) else { return format!("{subject} is another scenario.") };
    settings.retain(|setting| !["name", "description"].contains(&setting.key.as_str()));
    if settings.is_empty() || settings.len() > MAX_SETTINGS_IN_SENTENCE {
        return format!("{subject} differs in {}.", counted(settings.len(), "setting"));
    }
    let mut phrases = Vec::new();
    for ChangedSetting { key, values: [ours, theirs] } in &settings {
        phrases.push(format!("`{key}` is {} there, and {} here", excerpt(theirs), excerpt(ours)));
    }
    format!("{subject} differs in {}: {}.", counted(settings.len(), "setting"), phrases.join("; "))
}

/// None if the scenarios are too long to go through.
fn settings(design: &Answers, alternative: &Answers) -> Option<Vec<ChangedSetting>> {
    changed_settings(design.model.document.text(), alternative.model.document.text()).ok()?
}

pub fn write(html: &mut Html, design: &Answers, alternative: &Answers) {
    html.element("h2", "Beside the alternative");
    html.prose(r#"p class="answer""#, &describe(design, alternative));
    html.markup("<div class=\"side-by-side\">\n");
    match settings(design, alternative) {
        Some(settings) => html.table(&settings_table(settings)),
        None => html.element(r#"p class="quiet""#, "The scenarios are too long for their settings to be compared."),
    }
    for (title, subject) in COMPARED {
        html.table(&figures_table(title, design.figures(subject), alternative.figures(subject)));
    }
    html.markup("</div>\n");
    let remark = "Each change is from this design to the alternative. Estimates and bounds are as marked above.";
    html.element(r#"p class="quiet""#, remark);
    pictures::blocks(html, alternative.model, "The alternative's block diagram.");
}

fn settings_table(settings: Vec<ChangedSetting>) -> Table {
    let mut table = Table::new(&["Changed setting", "This design", "Alternative", ""]);
    for ChangedSetting { key, values: [ours, theirs] } in settings {
        table.rows.push(vec![key, excerpt(&ours), excerpt(&theirs), String::new()]);
    }
    table
}

fn figures_table(title: &str, ours: &[Figure], theirs: &[Figure]) -> Table {
    let mut table = Table::new(&[title, "This design", "Alternative", "Change"]);
    for difference in compare(&with_ranges(ours), &with_ranges(theirs)) {
        let [ours, theirs] = difference.values;
        table.rows.push(vec![difference.label, ours, theirs, difference.change]);
    }
    table
}

fn with_ranges(figures: &[Figure]) -> Vec<Figure> {
    let mut figures = figures.to_vec();
    for figure in &mut figures {
        if let Some(range) = &figure.range {
            figure.value += &format!(" ({range})");
        }
    }
    figures
}
