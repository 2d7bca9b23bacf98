//! The buffers of the selected switch, as they fill and drain.

use crate::app::App;
use crate::charts::whole_box;
use crate::panels::widgets::on_resize;
use crate::stage::canvas;
use leptos::html::Canvas;
use leptos::prelude::*;
use sim_view::scene::packets;

/// It is hidden while no switch is selected.
pub fn buffers(app: App) -> AnyView {
    let frame = app.results.packet_frame;
    let title = Memo::new(move |_| Some(frame.read().as_ref()?.opened.as_ref()?.title.clone()));
    let holder = NodeRef::new();
    let surface = NodeRef::<Canvas>::new();
    let size = RwSignal::new([0.0; 2]);
    on_resize(holder, size);
    Effect::new(move || {
        let frame = frame.get();
        if let Some(switch) = frame.as_ref().and_then(|frame| frame.opened.as_ref())
            && let Some(surface) = surface.get()
        {
            canvas::paint(&surface, size.get(), &packets::buffers(switch, whole_box(size.get()), app.view.theme()));
        }
    });
    view! {
        <figure class="chart buffers" hidden=move || title.read().is_none()>
            <figcaption><b>{move || title.get()}</b></figcaption>
            <div node_ref=holder>
                <canvas node_ref=surface role="img" aria-label=move || title.get()></canvas>
            </div>
        </figure>
    }
    .into_any()
}
