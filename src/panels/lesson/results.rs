//! The end of a lesson: how each question and goal went, and where to go from here.

use super::Lesson;
use crate::document::Change;
use crate::panels::widgets::{action, actions, answered, sentence, stack, with_code};
use leptos::prelude::*;
use sim_scenario::presets::LESSONS;
use sim_view::lesson::{Help, Mark, Results};

pub(super) fn end(lesson: Lesson) -> AnyView {
    let app = lesson.app;
    let go_back = action("Previous", move || app.view.is_lesson_finished.set(false));
    let restart = action("Restart the lesson", move || {
        app.change(Change::LessonHelp { help: Help::StartAgain, step: 0 });
        // Any sooner, and the solved scenario could meet the first step's goals.
        app.change(Change::Afterwards(Box::new(move || {
            app.reset_lesson();
            lesson.go_to_step(0);
        })));
    });
    let heading = view! { <h2>"Lesson finished"</h2> };
    let results = answered(lesson.results, move |results| describe(lesson, &results));
    stack([heading.into_any(), results, actions([go_back, restart])])
}

fn describe(lesson: Lesson, results: &Results) -> AnyView {
    let marks = results.marks.iter().map(mark_item).collect_view();
    let mut items = vec![sentence(results.total.clone()), view! { <ul class="marks">{marks}</ul> }.into_any()];
    if let Some(next) = results.next_lesson.and_then(|place| LESSONS.get(place)) {
        let open = action(format!("Next lesson: {}", next.name()), move || lesson.app.open_example(next.text));
        items.push(view! { <div class="primary next-lesson">{open}</div> }.into_any());
    }
    stack(items)
}

fn mark_item(mark: &Mark) -> AnyView {
    let class = if mark.is_right_at_first_try { "right" } else { "wrong" };
    view! { <li class=class>{with_code(&mark.task)}<p class="quiet">{with_code(&mark.remark)}</p></li> }.into_any()
}
