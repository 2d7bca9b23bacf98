//! A reader can finish a lesson's step from any state.

use sim_engine::session::Session;
use sim_scenario::presets::LESSONS;
use sim_view::edit::Edit;
use sim_view::lesson::{Help, Page};
use sim_view::messages::{Reply, Request};
use std::sync::Arc;

fn change(session: &mut Session, request: Request) -> Arc<str> {
    match session.answer(None, request, |_| {}) {
        Reply::Shown(shown) => shown.text,
        other => panic!("not changed: {other:?}"),
    }
}

fn set(session: &mut Session, key: &str, value: &str) -> Arc<str> {
    change(session, Request::Edit(Edit::SetAll(vec![(key.to_owned(), value.to_owned())])))
}

fn page(session: &mut Session, step: usize, opened_text: &Arc<str>) -> Page {
    match session.answer(None, Request::Lesson { step, opened_text: opened_text.clone() }, |_| {}) {
        Reply::Lesson(page) => page,
        other => panic!("no page: {other:?}"),
    }
}

fn rails_lesson() -> &'static str {
    LESSONS.iter().find(|lesson| lesson.text.contains("Rails and planes")).unwrap().text
}

#[test]
fn show_me_recovers_from_a_wrong_guess_even_after_a_reload() {
    let mut session = Session::default();
    change(&mut session, Request::Show(rails_lesson().into()));
    let opened_text = set(&mut session, "fabric.kind", "ring");
    set(&mut session, "fabric.kind", "rail-only");
    assert!(!page(&mut session, 2, &opened_text).are_goals_met(), "the solution alone no longer meets the goals");

    change(&mut session, Request::LessonHelp { help: Help::ShowMe, step: 2, opened_text: opened_text.clone() });
    assert!(page(&mut session, 2, &opened_text).are_goals_met());
}

#[test]
fn show_me_keeps_changes_that_do_no_harm() {
    let mut session = Session::default();
    let opened_text = change(&mut session, Request::Show(rails_lesson().into()));
    set(&mut session, "description", "Mine");
    set(&mut session, "seed", "77");
    let solved = change(&mut session, Request::LessonHelp { help: Help::ShowMe, step: 2, opened_text });
    assert!(solved.contains("Mine") && solved.contains("kind = \"rail-only\""));
    assert!(!solved.contains("seed = 77"), "the step locks the seed");
}

#[test]
fn starting_again_gives_the_opened_text_with_the_earlier_solutions() {
    let lesson = |nodes: u32| {
        let steps =
            "[[lesson.steps]]\ntext = 'Grow.'\nsolution = 'fabric.nodes=8'\n\n[[lesson.steps]]\ntext = 'Look.'\n";
        format!("[fabric]\nkind = 'ring'\nnodes = {nodes}\n\n{steps}")
    };
    let mut session = Session::default();
    let opened_text = change(&mut session, Request::Show(lesson(4).into()));
    for (step, nodes) in [(0, 4), (1, 8)] {
        change(&mut session, Request::Edit(Edit::Fail(vec!["node1".to_owned()])));
        let request = Request::LessonHelp { help: Help::StartAgain, step, opened_text: opened_text.clone() };
        assert_eq!(*change(&mut session, request), lesson(nodes));
    }
}

#[test]
fn a_question_and_its_explanation_stay_as_they_were_whatever_the_reader_changes() {
    let mut session = Session::default();
    let opened_text = change(&mut session, Request::Show(rails_lesson().into()));
    let before = page(&mut session, 1, &opened_text);
    // 512 NICs on 64-port switches take 8 without spines, or 16 leaves and 8 spines.
    assert!(before.why.contains("with 8 switches against 24"), "{}", before.why);

    let reloaded_text = set(&mut session, "fabric.nodes", "2");
    assert_eq!(page(&mut session, 1, &opened_text), before);
    assert_eq!(page(&mut session, 1, &reloaded_text), before);
}

#[test]
fn a_stored_copy_of_an_earlier_edition_works_and_finds_its_beginning() {
    let stored = include_str!("earlier_lesson.toml").replace("nodes = 64", "nodes = 32");
    let mut session = Session::default();
    let opened_text = change(&mut session, Request::Show(stored.into()));
    assert_eq!(page(&mut session, 1, &opened_text).answer, Some(1));
    set(&mut session, "fabric.routing", "adaptive");
    assert!(page(&mut session, 2, &opened_text).are_goals_met());

    let restarted = change(&mut session, Request::LessonHelp { help: Help::StartAgain, step: 2, opened_text });
    assert!(restarted.contains("nodes = 64"));
}

#[test]
fn a_teachers_version_of_a_built_in_lesson_begins_with_the_teachers_cluster() {
    let adapted = rails_lesson().replace("nodes = 64", "nodes = 32").replace("at_least = 512", "at_least = 256");
    let mut session = Session::default();
    let opened_text = change(&mut session, Request::Show(adapted.as_str().into()));
    set(&mut session, "fabric.nodes", "8");
    let restarted = change(&mut session, Request::LessonHelp { help: Help::StartAgain, step: 0, opened_text });
    assert_eq!(*restarted, adapted);
}
