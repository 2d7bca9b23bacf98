//! A step's question: its choices or its field for a number, and the verdict on the answer.

use super::Lesson;
use crate::panels::widgets::{stack, with_code};
use leptos::prelude::*;
use sim_view::lesson::{Attempt, NumberQuestion, Page, Verdict};
use sim_view::messages::{Reply, Request};

impl Lesson {
    fn attempt(self) -> Attempt {
        self.app.view.lesson_progress.read().at(self.step.get())
    }

    fn is_answer_wrong(self) -> bool {
        self.attempt().verdict.is_some_and(|verdict| verdict != Verdict::Right)
    }
}

pub(super) fn question(lesson: Lesson, page: &Page) -> AnyView {
    if !page.has_question() {
        return ().into_any();
    }
    let mut explanation = page.why.clone();
    let controls = match &page.number {
        Some(number) => {
            explanation = format!("It is {}. {explanation}", number.in_words);
            number_form(lesson, number.clone())
        }
        None => choice_list(lesson, page),
    };
    let outcome = move || {
        let verdict = lesson.attempt().verdict?;
        Some(view! { <b>{verdict.sentence()}</b>" "{with_code(&explanation)} })
    };
    let outcome = view! { <p class="verdict" class:wrong=move || lesson.is_answer_wrong() role="status">{outcome}</p> };
    stack([controls, outcome.into_any()])
}

fn choice_list(lesson: Lesson, page: &Page) -> AnyView {
    let mut items = Vec::new();
    for (index, text) in page.choices.iter().enumerate() {
        items.push(choice_item(lesson, index, text.clone(), page.answer));
    }
    view! { <ul class="choices">{items}</ul> }.into_any()
}

fn choice_item(lesson: Lesson, index: usize, text: String, right_choice: Option<usize>) -> AnyView {
    let is_chosen = move || lesson.attempt().answer == index.to_string();
    // The right answer is marked only after a guess.
    let class = move || {
        if right_choice == Some(index) && lesson.attempt().verdict.is_some() {
            "right"
        } else if is_chosen() {
            "wrong"
        } else {
            ""
        }
    };
    let choose = move |_| lesson.app.view.lesson_progress.write().record_choice(lesson.step.get(), index, right_choice);
    view! {
        <li>
            <button class=class aria-pressed=move || is_chosen().to_string() on:click=choose>{text}</button>
        </li>
    }
    .into_any()
}

fn number_form(lesson: Lesson, number: NumberQuestion) -> AnyView {
    let unit = number.unit.clone();
    let hint = number.hint.clone();
    // Why the text is no answer at all.
    let problem = RwSignal::new(None::<String>);
    let check = move |event: web_sys::SubmitEvent| {
        event.prevent_default();
        let step = lesson.step.get_untracked();
        let typed = lesson.typed.get_untracked();
        lesson.app.ask_editor(Request::LessonAnswer(number.clone(), typed.clone()), move |reply| match reply {
            Reply::Verdict(verdict) => lesson.app.view.lesson_progress.write().record_answer(step, typed, verdict),
            Reply::Refused(error) => problem.set(Some(error.message)),
            _ => {}
        });
    };
    let keep = move |event| {
        lesson.typed.set(event_target_value(&event));
        problem.set(None);
    };
    let problem_text = move || problem.get().map(|text| with_code(&text));
    view! {
        <form class="actions number" class:wrong=move || lesson.is_answer_wrong() on:submit=check>
            <label>
                <span class="unseen">"Your answer"</span>
                <input autocomplete="off" spellcheck="false" prop:value=move || lesson.typed.get() on:input=keep />
                {unit}
            </label>
            <button>"Check"</button>
            <p class="quiet">{hint}</p>
            <p class="advice" role="alert">{problem_text}</p>
        </form>
    }
    .into_any()
}
