//! Points out where a change hurt: the links that newly hold something back, and the nodes that are newly cut off.

use crate::app::App;
use crate::view::{GuideStep, Tab};
use gloo::timers::callback::Timeout;
use leptos::prelude::*;
use sim_base::ids::CableId;
use sim_view::guide;
use sim_view::scene::theme::Colour;
use sim_view::scene::{Shape, Stage, Target};
use sim_view::trouble::{Harm, Trouble};

/// Long enough to find them after a look at the figures.
const SHOWN_FOR_MS: u32 = 8000;
/// A link that carries this share of its capacity is full.
const FULL_LOAD: f32 = 0.98;
/// Where more than this is newly full, no one place is to blame.
const MAX_POINTED_OUT: usize = 40;

/// Keeps `harm` up to date, for as long as the page lives.
pub fn watch(app: App) {
    let before = StoredValue::new(None::<Trouble>);
    let latest = StoredValue::new(None::<Trouble>);
    let timer = StoredValue::new_local(None::<Timeout>);
    let harm = app.view.harm;
    Effect::new(move || {
        app.view.movement.track_baseline();
        // With another document there is nothing to compare with.
        let is_edited = !untrack(|| app.document.step_counts()).is_empty();
        before.set_value(if is_edited { latest.get_value() } else { None });
    });
    let is_working = Memo::new(move |_| app.is_working());
    Effect::new(move || {
        app.view.picture.track();
        app.view.tab();
        if is_working.get() {
            // Setting it draws a frame, for which the new figures would wait.
            if !harm.read_untracked().is_empty() {
                harm.set(Harm::default());
            }
            return;
        }
        let now = untrack(|| Trouble::new(&app.view.picture.read(), hot_cables(app)));
        let mut new =
            before.with_value(|before| before.as_ref().map(|before| now.harm_since(before))).unwrap_or_default();
        if new.targets.len() > MAX_POINTED_OUT {
            new.targets.retain(|target| matches!(target, Target::Device(_)));
        }
        harm.set(new);
        latest.set_value(Some(now));
        timer.set_value(Some(Timeout::new(SHOWN_FOR_MS, move || {
            // The guide speaks of the marks, so they stay while it does.
            if app.view.guide.get_untracked() != Some(GuideStep::See) {
                before.set_value(None);
                harm.set(Harm::default());
            }
        })));
    });
}

fn hot_cables(app: App) -> Vec<CableId> {
    let results = app.results.of_open;
    let mut cables = Vec::new();
    if let Some(timed) = results.collective.read().current() {
        cables.extend(&timed.contended_cables);
    }
    if app.view.tab() == Tab::Traffic
        && let Some(loaded) = results.traffic.read().current()
    {
        cables.extend(loaded.loads.iter().filter(|used| used.load >= FULL_LOAD).map(|used| used.link.cable()));
    }
    cables
}

pub fn legend_entry(app: App) -> Option<(Colour, String)> {
    let is_glowing = !app.view.harm.read().targets.is_empty();
    is_glowing.then(|| (app.view.theme().failed, "glowing: newly full or cut off".to_owned()))
}

pub fn draw(app: App, stage: &Stage, shapes: &mut Vec<Shape>) {
    let harm = app.view.harm.read();
    shapes.extend(stage.glow(&harm.targets, stage.theme.failed));
    for &ends in harm.gaps.iter().take(MAX_POINTED_OUT) {
        shapes.extend(stage.gap(ends));
    }
    if app.view.guide.get() == Some(GuideStep::Cut)
        && let Some(band) = guide::band_to_cut(stage.picture)
    {
        shapes.extend(stage.glow(&[Target::Band(band)], stage.theme.accent));
    }
}
