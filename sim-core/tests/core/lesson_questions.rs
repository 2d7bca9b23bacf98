//! A lesson's numbers are judged, its hidden figures stay hidden, and its end tells the first tries.

use crate::{analyze, assert_says, model, refusal};
use sim_engine::lesson::{self, number};
use sim_scenario::presets::LESSONS;
use sim_view::lesson::Verdict::{self, Right, TooHigh, TooLow};
use sim_view::lesson::{NumberQuestion, Progress};
use sim_view::tabs::View;

/// Its bisection is two cables of 100 Gb/s, and its diameter is four hops.
const RING: &str = "[fabric]\nkind = 'ring'\nnodes = 8\n";

fn question(keys: &str) -> NumberQuestion {
    let ring = model(&format!("{RING}[[lesson.steps]]\nnumber = {{ {keys} }}"));
    lesson::page(&ring, &ring, 0).unwrap().number.unwrap()
}

fn verdicts<const N: usize>(keys: &str, answers: [&str; N]) -> [Verdict; N] {
    let question = question(keys);
    answers.map(|typed| number::judge(&question, typed).unwrap_or_else(|error| panic!("{typed}: {error}")))
}

#[test]
fn the_edges_of_the_tolerance_are_right_and_what_lies_beyond_is_not() {
    let around = [TooLow, Right, Right, TooHigh];
    assert_eq!(verdicts("figure = 'bisection', within = 0.1", ["179.99", "180", "220", "220.01"]), around);
    assert_eq!(verdicts("value = 0.3, within = 0.1", ["0.2699", "0.27", "0.33", "0.3301"]), around);
    assert_eq!(verdicts("value = -10", ["-11.1", "−11", "-9", "-8.9"]), around);
    assert_eq!(verdicts("figure = 'diameter with fabric.nodes=12', within = 0", ["5", "6", "6 hops", "6.01"]), around);
    assert_eq!(verdicts("value = 0", ["-0.001", "0", "0,0", "0.001"]), around);
}

#[test]
fn numbers_and_units_are_read_as_people_type_them() {
    let cases: [(&str, &[&str]); 8] = [
        (
            "value = 12.5, unit = 'µs'",
            &["12,5", " 12.5us ", "0,0125 ms", "12 500 ns", "~12.5 microseconds", "1.25e-5 s"],
        ),
        ("figure = 'bisection'", &["200", "200G", "200 gbps", "0,2 Tb/s", "25 GB/s", "200 Gbit/s", "200 gb/s"]),
        ("figure = 'bisection', unit = 'GB/s'", &["25", "200 Gb/s"]),
        ("value = 90, unit = 'min'", &["1,5 h", "1.5 hrs", "90 mins", "5400 seconds"]),
        ("value = 140, unit = 'GB'", &["140 gb", "0.14 tb", "140 000 MB"]),
        ("value = 1234567.5", &["1,234,567.5", "1.234.567,5", "1'234'567.5", "1.2345675 million"]),
        ("value = 40, unit = '%'", &["40", "40%", "40 percent"]),
        ("value = 2000000, unit = '$'", &["$2 million", "2M", "2,000,000 dollars"]),
    ];
    for (keys, answers) in cases {
        let question = question(&format!("{keys}, within = 0"));
        for typed in answers {
            assert_eq!(number::judge(&question, typed), Ok(Right), "{typed}");
        }
    }
}

#[test]
fn what_is_no_answer_gets_advice_and_no_verdict() {
    let question = question("figure = 'bisection'");
    assert_eq!(question.unit, "Gb/s");
    for (typed, expected) in [
        ("", "Type a number, such as 12.5 Gb/s."),
        ("lots", "Type a number"),
        ("1e999", "Type a number"),
        ("1,2,3", "Type a number"),
        ("1,600", "write 1600 or 1.600"),
        ("200 ms", "`ms` does not fit this question: give the answer in Gb/s."),
    ] {
        assert_says(&number::judge(&question, typed).unwrap_err().message, expected);
    }
}

#[test]
fn a_share_is_asked_for_in_percent() {
    let text = format!("{RING}[node]\nmodel = 'dgx-h100'\n[[lesson.steps]]\nnumber = {{ figure = 'useful' }}");
    let ring = model(&text);
    let question = lesson::page(&ring, &ring, 0).unwrap().number.unwrap();
    assert_eq!(question.unit, "%");
    assert_eq!(number::judge(&question, &question.in_words), Ok(Right));
}

#[test]
fn mistakes_in_a_number_or_in_what_is_hidden_are_refused() {
    for (keys, expected) in [
        ("number = { within = 0.1 }", "either a `figure` or a `value`"),
        ("number = { value = 1, within = 10 }", "write 0.1 for 10%"),
        ("number = { figure = 'bisektion' }", "did you mean `bisection`?"),
        ("number = { figure = 'bisection', unit = 'ms' }", "is in Gb/s, which cannot be given in `ms`"),
        ("number = { figure = 'nodes', unit = 'GB' }", "is a plain number"),
        ("number = { figure = 'nodes from seed=1 to seed=2' }", "a number is one figure"),
        ("number = { value = 1 }; choices = ['a']; answer = 1", "either for a `number` or"),
        ("number = { value = 1 }; hide = ['trafic']", "did you mean `traffic`?"),
        ("hide = ['traffic']", "needs a question or a goal"),
    ] {
        assert_says(&refusal(&format!("[[lesson.steps]]; {keys}")), expected);
    }
}

const STEPS: &str = "
[[lesson.steps]]
text = 'It has {bisection}, and {bisection with node.nic_rate=50 Gb/s} with slower NICs.'
hide = ['bisection']

[[lesson.steps]]
text = 'Think. What is the bisection?'
hide = ['bisection']
number = { figure = 'bisection' }

[[lesson.steps]]
text = 'Is it a ring?'
choices = ['Yes', 'No']
answer = 1

[[lesson.steps]]
hide = ['diameter']
goals = [{ text = 'Close', figure = 'diameter', at_most = 2 }]
";

#[test]
fn a_hidden_figure_is_masked_until_the_next_task_is_done() {
    let ring = model(&format!("{RING}{STEPS}"));
    let outlines = lesson::outlines(&ring.scenario().lesson);
    let mut progress = Progress::default();
    let hidden = progress.hidden(&outlines, 0);
    assert!(hidden.covers(View::Bisection) && hidden.covers(View::Compare) && !hidden.covers(View::Traffic));
    let masked: Vec<_> = analyze(&ring).figures().iter().filter_map(|figure| hidden.mask(figure)).collect();
    assert_eq!(masked.len(), 1);
    assert!(masked[0].value == "?" && !format!("{masked:?}").contains("200"));
    assert_eq!(lesson::page(&ring, &ring, 0).unwrap().text.covered, "It has ?, and 100 Gb/s with slower NICs.");
    assert_eq!(lesson::page(&ring, &ring, 3).unwrap().goals[0].text.covered, "Close (now ?)");

    progress.record_answer(1, "5".to_owned(), TooLow);
    assert_eq!([0, 1, 3].map(|step| progress.hidden(&outlines, step).is_empty()), [true, true, false]);
    progress.record_goals_met(3);
    assert!(progress.hidden(&outlines, 3).is_empty());
}

#[test]
fn the_end_counts_first_tries_only() {
    let text = format!("{RING}{STEPS}");
    let mut progress = Progress::default();
    progress.record_answer(1, "400".to_owned(), TooHigh);
    progress.withdraw_answer(1);
    progress.record_answer(1, "200".to_owned(), Right);
    progress.record_choice(2, 0, Some(0));
    progress.record_choice(2, 1, Some(0));
    let mut unaided = progress.clone();
    progress.record_show_me(3);
    progress.record_goals_met(3);

    let results = lesson::results(&model(&text), &text, &progress).unwrap();
    assert_eq!(results.total, "1 of 3 right at the first try.");
    let marks: Vec<_> = results.marks.iter().map(|mark| [mark.task.as_str(), mark.remark.as_str()]).collect();
    let expected = [
        ["What is the bisection?", "You first said 400 Gb/s, which is too high. The answer is 200 Gb/s."],
        ["Is it a ring?", "Right at the first try: “Yes”."],
        ["Close", "You were shown the solution."],
    ];
    assert_eq!(marks, expected);
    assert_eq!(results.next_lesson, None);

    unaided.record_goals_met(3);
    unaided.record_show_me(3);
    assert_eq!(lesson::results(&model(&text), &text, &unaided).unwrap().total, "2 of 3 right at the first try.");
}

#[test]
fn a_built_in_lesson_leads_to_the_next_and_the_last_to_none() {
    let next = |text: &str| lesson::results(&model(text), text, &Progress::default()).unwrap().next_lesson;
    assert_eq!(next(LESSONS[0].text), Some(1));
    assert_eq!(next(LESSONS[LESSONS.len() - 1].text), None);
}
