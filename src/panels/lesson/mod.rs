//! The scenario's lesson, a step at a time, above the inspector.

mod question;
mod results;

use super::widgets::{action, actions, answered, quiet, sentence, stack, with_code};
use crate::app::App;
use crate::browser;
use crate::document::Change;
use crate::results::{Answer, expecting};
use leptos::prelude::*;
use sim_view::lesson::{Goal, Help, Page, Results, Wording};
use sim_view::messages::{Reply, Request};
use sim_view::tabs::View;

/// The state of the lesson's panel.
#[derive(Clone, Copy)]
struct Lesson {
    app: App,
    /// It is 0 for a scenario with no lesson.
    step_count: Memo<usize>,
    /// The step that is shown, counting from 0.
    step: Memo<usize>,
    page: RwSignal<Answer<Page>>,
    results: RwSignal<Answer<Results>>,
    /// What stands in the field for a number. It outlasts the page, which every change of the scenario replaces.
    typed: RwSignal<String>,
}

impl Lesson {
    fn is_on_last_step(self) -> bool {
        self.step.get() + 1 == self.step_count.get()
    }

    /// Whether every goal is met, and a question has had an answer.
    fn is_step_done(self) -> bool {
        let Some(page) = self.page.read().current() else {
            return false;
        };
        let is_answered = self.app.view.lesson_progress.read().at(self.step.get()).verdict.is_some();
        page.are_goals_met() && (is_answered || !page.has_question())
    }

    /// Runs again whenever the step or the scenario changes.
    fn ask_engine(self) {
        let app = self.app;
        let worker = app.results.workers().lesson;
        let step = self.step.get();
        app.results.track_generation();
        worker.cancel();

        let has_lesson = self.step_count.get() > 0;
        app.results.is_checking_lesson.set(has_lesson);
        if !has_lesson {
            return;
        }
        self.page.update(Answer::invalidate);
        let opened_text = app.document.opened_text();
        let is_finished = app.view.is_lesson_finished.get();
        let request = if is_finished {
            Request::LessonResults { progress: app.view.lesson_progress.get_untracked(), opened_text }
        } else {
            Request::Lesson { step, opened_text }
        };
        worker.ask(&app.results.analyzed_text(), request, move |reply| {
            if is_finished {
                self.results.set(Answer::from_reply(reply, expecting!(Reply::LessonResults)));
            } else {
                self.show_page(step, Answer::from_reply(reply, expecting!(Reply::Lesson)));
            }
            app.results.is_checking_lesson.set(false);
        });
    }

    fn show_page(self, step: usize, answer: Answer<Page>) {
        if answer.value().is_some_and(|page| !page.goals.is_empty() && page.are_goals_met()) {
            self.app.view.lesson_progress.write().record_goals_met(step);
        }
        self.page.set(answer);
    }

    /// Also opens the view that the step names.
    fn go_to_step(self, step: usize) {
        self.app.view.lesson_step.set(step);
        let shown = self.app.document.shown.get_untracked();
        if let Some(view_path) = shown.lesson.get(step).and_then(|outline| outline.view.as_ref()) {
            self.app.view.open_path(view_path);
        }
    }

    /// It is one change of the document, so Undo brings back what the reader had.
    fn ask_for_help(self, help: Help) {
        self.app.change(Change::LessonHelp { help, step: self.step.get_untracked() });
    }

    fn words(self, wording: &Wording) -> String {
        if self.app.hidden.read().is_empty() { wording.open.clone() } else { wording.covered.clone() }
    }
}

pub fn lesson(app: App) -> AnyView {
    let step_count = Memo::new(move |_| app.document.shown.read().lesson.len());
    let step = Memo::new(move |_| {
        let last_step = step_count.get().saturating_sub(1);
        app.view.lesson_step.get().min(last_step)
    });
    let lesson = Lesson {
        app,
        step_count,
        step,
        page: RwSignal::default(),
        results: RwSignal::default(),
        typed: RwSignal::default(),
    };

    // Each step starts afresh, but for the number that was given there.
    Effect::new(move || {
        app.view.lesson_step.track();
        app.view.is_lesson_finished.track();
        lesson.page.set(Answer::default());
        lesson.results.set(Answer::default());
        lesson.typed.set(app.view.lesson_progress.read_untracked().at(step.get_untracked()).answer);
    });
    Effect::new(move || lesson.ask_engine());

    let content = move || if app.view.is_lesson_finished.get() { results::end(lesson) } else { steps(lesson) };
    let section =
        move || view! { <section class="lesson" id="lesson" tabindex="-1" aria-label="Lesson">{content}</section> };
    let section_if_any = move || (step_count.get() > 0).then(section);
    section_if_any.into_any()
}

/// Stands before a view that would give a hidden figure away. The style sheet then shows only that view's settings.
pub fn cover(app: App, view: View) -> AnyView {
    let notice = || {
        view! { <p class="cover"><b>"Answer first"</b>"This view shows what the lesson asks for."</p> }
    };
    let notice_if_covered = move || app.hidden.read().covers(view).then(notice);
    notice_if_covered.into_any()
}

fn steps(lesson: Lesson) -> AnyView {
    let Lesson { app, step, .. } = lesson;
    let heading = move || format!("Lesson, step {} of {}", step.get() + 1, lesson.step_count.get());
    let body = answered(lesson.page, move |page| step_body(lesson, &page));
    let is_first = move || step.get() == 0;
    let is_unfinished = move || !lesson.is_step_done();
    let go_back = move |_| lesson.go_to_step(step.get().saturating_sub(1));
    let onward = move || if lesson.is_on_last_step() { "Finish" } else { "Next" };
    let go_on = move |_| {
        if lesson.is_on_last_step() {
            app.view.is_lesson_finished.set(true);
            // The button goes, and would take the keyboard's place with it.
            browser::focus("lesson");
        } else {
            lesson.go_to_step(step.get() + 1);
        }
    };
    let start_again = move |_| {
        app.view.lesson_progress.write().withdraw_answer(step.get());
        lesson.ask_for_help(Help::StartAgain);
    };
    view! {
        <h2>{heading}</h2>
        {body}
        <div class="actions">
            <button disabled=is_first on:click=go_back>"Previous"</button>
            <button title="Undo this step's changes to the scenario" on:click=start_again>"Start again"</button>
            <span class="primary">
                <button disabled=is_unfinished on:click=go_on>{onward}</button>
            </span>
        </div>
    }
    .into_any()
}

fn step_body(lesson: Lesson, page: &Page) -> AnyView {
    let wording = page.text.clone();
    let text = move || sentence(lesson.words(&wording));
    let goals = page.goals.iter().map(|goal| goal_item(lesson, goal)).collect_view();
    let goals = view! { <ul class="goals">{goals}</ul> };
    let mut items = vec![text.into_any(), question::question(lesson, page), goals.into_any()];

    let mut buttons = Vec::new();
    let step = lesson.step.get_untracked();
    let shown = lesson.app.document.shown.get_untracked();
    if let Some(broken_locks) = &page.broken_locks {
        items.push(view! { <p class="broken-locks" role="alert">{with_code(broken_locks)}</p> }.into_any());
        buttons.push(action("Put it back", move || lesson.ask_for_help(Help::PutBack)));
    } else if shown.lesson.get(step).is_some_and(|outline| !outline.locks.is_empty()) {
        items.push(quiet("This step locks the settings that have a padlock."));
    }
    if page.has_solution && !page.are_goals_met() {
        buttons.push(action("Show me", move || {
            lesson.app.view.lesson_progress.write().record_show_me(step);
            lesson.ask_for_help(Help::ShowMe);
        }));
    }
    if !buttons.is_empty() {
        items.push(actions(buttons));
    }
    stack(items)
}

fn goal_item(lesson: Lesson, goal: &Goal) -> AnyView {
    let Goal { text, is_met } = goal.clone();
    let prefix = if is_met { "Met: " } else { "Goal: " };
    view! { <li class:met=is_met>{prefix}{move || lesson.words(&text)}</li> }.into_any()
}
