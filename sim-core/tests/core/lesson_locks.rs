//! A lesson's locks hold against forms, drawing and typed text.

use crate::{assert_says, model, refusal};
use sim_base::terms::cluster::Role;
use sim_engine::session::Session;
use sim_engine::{edit, lesson};
use sim_scenario::presets::LESSONS;
use sim_scenario::schema::Kind;
use sim_view::edit::{Edit, Piece};
use sim_view::lesson::{Help, Page};
use sim_view::messages::{Reply, Request};
use std::sync::Arc;

/// Someone at one step of a lesson.
struct Reader {
    session: Session,
    opened_text: Arc<str>,
    text: Arc<str>,
    step: usize,
}

impl Reader {
    fn at(step: usize, text: &str) -> Self {
        let mut reader = Self { session: Session::default(), opened_text: text.into(), text: text.into(), step };
        reader.type_text(text);
        reader
    }

    fn change(&mut self, request: Request) -> Result<(), String> {
        match self.session.answer(None, request, |_| {}) {
            Reply::Shown(shown) => self.text = shown.text,
            Reply::Refused(error) => return Err(error.message),
            other => panic!("not changed: {other:?}"),
        }
        Ok(())
    }

    fn type_text(&mut self, text: &str) {
        self.change(Request::Show(text.into())).unwrap();
    }

    fn edit(&mut self, edit: Edit) -> Result<(), String> {
        self.change(Request::LessonEdit { edit, step: self.step, opened_text: self.opened_text.clone() })
    }

    fn set(&mut self, key: &str, value: &str) -> Result<(), String> {
        self.edit(Edit::Set { key: key.split('.').map(str::to_owned).collect(), value: value.to_owned() })
    }

    fn ask_for(&mut self, help: Help) {
        self.change(Request::LessonHelp { help, step: self.step, opened_text: self.opened_text.clone() }).unwrap();
    }

    fn page(&mut self) -> Page {
        let request = Request::Lesson { step: self.step, opened_text: self.opened_text.clone() };
        match self.session.answer(None, request, |_| {}) {
            Reply::Lesson(page) => page,
            other => panic!("no page: {other:?}"),
        }
    }
}

/// A star of four nodes has a bisection of 200 Gb/s, and the goal is twice that.
fn star(lesson_keys: &str, step_keys: &str) -> String {
    let goals = "goals = [{ text = 'Double it', figure = 'bisection', at_least = 400 }]";
    format!("[fabric]\nkind = 'star'\nnodes = 4\n\n[lesson]\n{lesson_keys}\n\n[[lesson.steps]]\n{goals}\n{step_keys}\n")
}

fn built_in(key: &str) -> &'static str {
    LESSONS.iter().find(|lesson| lesson.key == key).unwrap().text
}

#[test]
fn an_edit_of_a_locked_key_or_table_is_refused_and_others_are_made() {
    let mut reader = Reader::at(0, &star("locked = ['node.nic_rate']", "locked = ['edits']"));
    assert_says(&reader.set("node.nic_rate", "400 Gb/s").unwrap_err(), "locks “NIC rate” (`node.nic_rate`).");
    assert_says(&reader.edit(Edit::Fail(vec!["node1".to_owned()])).unwrap_err(), "locks the cluster's parts");
    assert_eq!(reader.text, reader.opened_text);

    reader.set("fabric.nodes", "8").unwrap();
    assert!(reader.page().are_goals_met());
}

#[test]
fn free_locks_everything_else_but_names_and_positions() {
    let mut reader = Reader::at(0, &star("", "free = ['fabric.nodes']"));
    assert_says(&reader.set("seed", "2").unwrap_err(), "You may change “Nodes” (`fabric.nodes`).");
    assert!(reader.set("pools.storage", "2").is_err());
    assert!(reader.edit(Edit::Add { piece: Piece::Device(Role::Switch), at: [0.0, 0.0] }).is_err());

    reader.set("name", "Mine").unwrap();
    reader.edit(Edit::Move(vec![("node1".to_owned(), [5.0, 5.0])])).unwrap();
    reader.set("fabric.nodes", "8").unwrap();
    assert!(reader.page().are_goals_met());
}

#[test]
fn the_closest_entry_decides_and_a_lock_ends_with_its_step() {
    let steps = "free = ['node.nics', 'fabric']\nlocked = ['fabric.nodes']\n[[lesson.steps]]";
    let lesson = model(&star("locked = ['node']", steps));
    let outlines = lesson::outlines(&lesson.scenario().lesson);
    let keys = ["node.nics", "node.nic_rate", "fabric.kind", "fabric.nodes", "fabric.total_gpus", "node_types.a.nics"];
    assert_eq!(keys.map(|key| outlines[0].locks.holds(key)), [false, true, false, true, true, true]);
    assert_eq!(keys.map(|key| outlines[1].locks.holds(key)), [true, true, false, false, false, false]);
}

#[test]
fn typed_text_is_kept_but_meets_no_goal_until_the_locked_key_is_put_back() {
    let lesson = star("", "free = ['fabric.nodes']");
    let mut reader = Reader::at(0, &lesson);
    let cheat = lesson.replace("nodes = 4", "nodes = 8 # mine") + "[node]\nnic_rate = '400 Gb/s'\n";
    reader.type_text(&cheat);
    assert_eq!(*reader.text, cheat);
    let page = reader.page();
    assert!(!page.are_goals_met());
    assert_says(&page.broken_locks.unwrap(), "`node.nic_rate` is 400 Gb/s: leave it out.");

    // A broken lock does not keep the reader from other work.
    reader.set("fabric.nodes", "10").unwrap();
    reader.ask_for(Help::PutBack);
    assert!(reader.text.contains("nodes = 10 # mine") && !reader.text.contains("400 Gb/s"));
    assert!(reader.page().are_goals_met());
}

#[test]
fn every_kind_of_change_can_be_put_back_without_losing_a_free_one() {
    let lesson = star("", "free = ['fabric.nodes']");
    for cheat in [
        "[[pools]]\ntype = 'storage'\nnodes = 2",
        "[[parts.switches]]\nname = 'mine'",
        "[edits]\nfail = ['node1']",
        "[edits.change.node1]\nnics = 2",
        "[networks.storage]",
        "[networks.storage]\nnic_rate = '1 Gb/s'",
    ] {
        let mut reader = Reader::at(0, &lesson);
        reader.type_text(&(lesson.replace("nodes = 4", "nodes = 12") + cheat));
        assert!(reader.page().broken_locks.is_some(), "{cheat}");
        reader.ask_for(Help::PutBack);
        assert!(reader.page().are_goals_met(), "{cheat}\n{}", reader.text);
    }
}

#[test]
fn a_free_topology_keeps_the_locked_size_whichever_way_it_is_reached() {
    let mut reader = Reader::at(2, built_in("rails"));
    assert!(reader.set("fabric.total_gpus", "64").is_err());
    reader.set("fabric.kind", "ring").unwrap();
    assert!(reader.text.contains("nodes = 64"));

    reader.set("fabric.kind", "fat-tree").unwrap();
    assert_says(&reader.page().broken_locks.unwrap(), "go back to 64");

    reader.set("fabric.kind", "rail-only").unwrap();
    assert!(reader.page().are_goals_met());
}

#[test]
fn only_the_topologies_that_a_lesson_teaches_meet_its_goals() {
    for (key, expected) in [("rails", vec![Kind::RailOnly, Kind::MultiPlane]), ("shapes", vec![Kind::Torus])] {
        let mut winners = Vec::new();
        for &kind in Kind::ALL {
            let mut reader = Reader::at(2, built_in(key));
            if reader.set("fabric.kind", kind.name()).is_ok() && reader.page().are_goals_met() {
                winners.push(kind);
            }
        }
        assert_eq!(winners, expected, "{key}");
    }
}

#[test]
fn no_goal_of_a_built_in_lesson_counts_with_a_faster_nic_or_a_failed_node() {
    let faster = Edit::SetAll(vec![("node.nic_rate".to_owned(), "3200 Gb/s".to_owned())]);
    for preset in LESSONS {
        let beginning = model(preset.text);
        for (index, step) in beginning.scenario().lesson.steps.iter().enumerate() {
            if step.goals.is_empty() {
                continue;
            }
            let start = lesson::restart::start_again(&beginning, preset.text, index).unwrap();
            let solved = lesson::restart::start_again(&beginning, preset.text, index + 1).unwrap();
            let node = solved.cluster.devices(Role::Compute).next().unwrap();
            let fewer = Edit::Fail(vec![solved.cluster.device(node).name.to_string()]);
            for cheat in [&faster, &fewer] {
                let refusal = lesson::locks::apply(&solved, &start, index, cheat).map(drop).expect_err(preset.key);
                assert_says(&refusal.message, "this step of the lesson locks");
                let typed = edit::apply(&solved, cheat).unwrap().model;
                assert!(!lesson::is_solved(&typed, &start, index).unwrap(), "{}: {cheat:?}", preset.key);
            }
        }
    }
}

#[test]
fn a_mistake_in_a_lock_is_refused_with_the_nearest_key() {
    for (keys, expected) in [
        ("locked = ['fabric.node']", "line 2, column 1: unknown key `fabric.node`; did you mean `fabric.nodes`?"),
        ("free = ['fabrik.routing']", "did you mean `fabric.routing`?"),
        ("free = ['nic_rate']", "did you mean `node.nic_rate`?"),
        ("locked = ['fabric.nic_rate']", "did you mean `node.nic_rate`?"),
        ("locked = ['networks.storge']", "did you mean `storage`?"),
        ("locked = ['node_types.big.nic_rat']", "did you mean `node_types.big.nic_rate`?"),
        ("locked = ['workload.jobs.nodes']", "did you mean `workload.jobs`?"),
        ("locked = ['']", "unknown key ``"),
        ("locked = ['name']", "always free"),
        ("locked = ['seed']; free = ['seed']", "both locked and free"),
        ("free = []; solution = 'seed=2'", "`solution` sets `seed`, which this step locks"),
    ] {
        assert_says(&refusal(&format!("[[lesson.steps]]; {keys}")), expected);
    }
    assert_says(&refusal("[lesson]; locked = ['edit']; [[lesson.steps]]"), "did you mean `edits`?");
}
