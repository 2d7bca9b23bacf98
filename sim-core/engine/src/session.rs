//! Answers the page's requests. It keeps the last scenario and what was worked out of it, so that each is built once.

use crate::arrival::{self, Arrival};
use crate::executor::Sliced;
use crate::fabric_report::{self, Outline};
use crate::jobs::{self, Player};
use crate::plans::{PlayedStep, advisor};
use crate::review::{self, Review};
use crate::{bom, comparison, diff, inside, joining, packets, reading};
use crate::{collectives, edit, files, inspect, layout, lesson, losses, plans, route, shown, traffic, validation};
use sim_analysis::model::Model;
use sim_base::error::{Error, Result};
use sim_base::ids::Part;
use sim_base::units::Seconds;
use sim_formats::import::{self, corrections::Corrections};
use sim_scenario::link;
use sim_view::edit::Edit;
use sim_view::lesson::Help;
use sim_view::messages::{NamedFile, Reply, Request, Slice};
use sim_view::packets::Study;
use sim_view::picture::Picture;
use sim_view::plans::Topic;
use sim_view::shown::Shown;
use std::cell::OnceCell;
use std::sync::Arc;

#[derive(Default)]
pub struct Session {
    open: Option<OpenScenario>,
}

struct OpenScenario {
    model: Model,
    picture: OnceCell<Arc<Picture>>,
    /// The part of the analysis that the headline was taken from.
    outline: Option<Outline>,
    player: Option<Player>,
    packets: Option<packets::Player>,
    step: Option<PlayedStep>,
    advisor: Option<advisor::Search>,
}

impl Session {
    /// `text` is the scenario, if it may have changed since the last request.
    /// `progress` hears the share done of work that takes long.
    pub fn answer(&mut self, text: Option<&str>, request: Request, progress: fn(f64)) -> Reply {
        if let Some(text) = text
            && let Err(error) = self.load(text)
        {
            return Reply::Refused(error);
        }
        self.reply(request, progress).unwrap_or_else(Reply::Refused)
    }

    fn load(&mut self, text: &str) -> Result<&mut OpenScenario> {
        let model = match &self.open {
            Some(open) if open.model.document.text() == text => return self.scenario(),
            Some(open) => validation::open_after(&open.model, text)?,
            None => validation::open(text)?,
        };
        Ok(self.replace_model(model))
    }

    /// Where the new model only has more failed cables, it takes over the layout of the old one.
    fn replace_model(&mut self, model: Model) -> &mut OpenScenario {
        let mut next = OpenScenario::new(model);
        if let Some(open) = &self.open
            && let Some(picture) = open.picture.get()
            && let Some(cables) = open.model.cables_newly_failed(&next.model.document)
        {
            next.picture = Arc::new(layout::picture_after_failures(picture, &next.model.cluster, &cables)).into();
        }
        self.open.insert(next)
    }

    fn scenario(&mut self) -> Result<&mut OpenScenario> {
        self.open.as_mut().ok_or_else(|| Error::new("no scenario is open"))
    }

    fn model(&mut self) -> Result<&Model> {
        Ok(&self.scenario()?.model)
    }

    fn reply(&mut self, request: Request, progress: fn(f64)) -> Result<Reply> {
        if let Some(open) = &mut self.open {
            // Other requests count their own steps, and the router's would confuse that count.
            let routes_once = matches!(request, Request::Collective(_) | Request::Traffic);
            open.model.routing.progress = if routes_once { progress } else { |_| {} };
        }
        let executor = |slice| Sliced { slice, progress };
        let reply = match request {
            Request::Open { bytes, file_name, corrections } => self.open_file(bytes, &file_name, &corrections)?,
            Request::Join(files) => Reply::Joined(joining::plan(self.open.as_ref().map(|open| &open.model), files)?),
            Request::AddFile(file) => self.add_file(&file)?,
            Request::Show(text) => self.show(&text)?,
            Request::Edit(edit) => self.edit(&edit)?,
            Request::LessonEdit { edit, step, opened_text } => self.edit_in_lesson(&edit, step, &opened_text)?,
            Request::LessonHelp { help, step, opened_text } => self.help_with_lesson(help, step, &opened_text)?,

            Request::Inspect(parts) => self.scenario()?.select(parts),
            Request::Find(names) => self.scenario()?.select_named(&names),
            Request::Route([from, to]) => Reply::Route(route::between(self.model()?, &from, &to)?),
            Request::Floor(orientation) => Reply::Picture(Box::new(layout::floor(self.model()?, orientation))),
            Request::Rack(name, orientation) => {
                Reply::Picture(Box::new(layout::rack(self.model()?, orientation, &name)))
            }
            Request::Blocks(orientation) => {
                Reply::Picture(Box::new(layout::blocks(&self.model()?.cluster, orientation)))
            }
            Request::Link { pinned, view_json } => {
                let text = self.model()?.document.text();
                Reply::Text(link::encode_all(text, pinned.as_deref(), view_json.as_deref()))
            }
            Request::Lesson { step, opened_text } => self.lesson_page(step, &opened_text)?,
            Request::LessonAnswer(question, typed) => Reply::Verdict(lesson::number::judge(&question, &typed)?),
            Request::LessonResults { progress, opened_text } => {
                Reply::LessonResults(lesson::results(self.model()?, &opened_text, &progress)?)
            }
            Request::Export(format) => {
                let model = self.model()?;
                let text = files::export(model, format)?;
                Reply::Exported { losses: losses::of_saved(model, format, &text), text }
            }
            Request::Reading(bytes, corrections) => Reply::Reading(reading::form(&bytes, &corrections)),

            Request::CutBetween(sides) => Reply::Cut(fabric_report::cut_between(self.model()?, &sides)?),
            Request::Traffic => Reply::Traffic(traffic::load(self.model()?)?),
            Request::Headline => self.scenario()?.headline(),
            Request::Analyze => self.scenario()?.analysis(),

            Request::PlayPackets => {
                let played = self.play_packets(progress, |player, model| player.summary(model));
                let played = played.or_else(|error| packets::refused_run(self.model()?, error))?;
                Reply::PlayedPackets(Box::new(played))
            }
            Request::PacketFrame(question) => {
                Reply::PacketFrame(self.play_packets(progress, |player, model| player.frame(model, question))?)
            }
            Request::QueueChart(parts) => {
                Reply::Chart(self.play_packets(progress, |player, model| player.queue_chart(model, &parts))??)
            }
            Request::PacketStudy(study) => {
                let plan = match study {
                    Study::Run => self.play_packets(progress, |player, model| player.results(model)),
                    _ => packets::study(self.model()?, study, &executor(Slice::WHOLE)),
                };
                Reply::Plan(plan.or_else(|error| packets::refused_study(self.model()?, study, error))?)
            }

            Request::Collective(question) => Reply::Collective(Box::new(collectives::timed(self.model()?, question)?)),
            Request::Curves(op) => Reply::Curves(collectives::curves(self.model()?, op, progress)?),
            Request::Scaling(question) => Reply::Scaling(collectives::scaling(self.model()?, question)?),
            Request::Walk(question) => Reply::Walk(collectives::walk(self.model()?, question)?),
            Request::Links(question) => Reply::Links(collectives::links_shown(self.model()?, question)?),
            Request::LinksCsv(question) => Reply::Text(collectives::links_csv(self.model()?, question)?),
            Request::Together => Reply::Together(collectives::together(self.model()?)?),
            Request::InsideLoad(node, question) => Reply::InsideLoad(inside::load(self.model()?, &node, question)?),
            Request::CheckLog(log, options) => {
                Reply::CheckedLog(collectives::check_log_with(&log, self.model().ok(), &options)?)
            }
            Request::Accuracy => Reply::Accuracy(collectives::accuracy()?),

            Request::Simulate => Reply::Workload(self.play(Player::advance)?),
            Request::Moment(time) => Reply::Moment(self.play(|player, model| player.moment(model, time))?),
            Request::Gantt(time) => Reply::Gantt(self.play(|player, _| player.gantt(time))?),
            Request::JobsCsv => Reply::Text(self.play(|player, model| player.csv(model))?),
            Request::RankingCsv => Reply::Text(self.play(|player, model| player.ranking_csv(model))??),
            Request::CompareSchedules(comparison, slice) => {
                Reply::Entries(jobs::compare(self.model()?, None, comparison, &executor(slice))?.entries)
            }
            Request::Headings(log, columns) => Reply::Headings(jobs::headings(&log, &columns)?),

            Request::Plan(Topic::Training) => Reply::Plan(self.play_step(progress, PlayedStep::plan)?),
            Request::PlayStep => Reply::StepTimeline(self.play_step(progress, PlayedStep::timeline)?),
            Request::StepTraffic([from, until]) => {
                let stretch = Seconds(from)..Seconds(until);
                Reply::Marked(self.play_step(progress, |step, model| step.traffic(model, &stretch))?)
            }
            Request::StepTrace => Reply::Text(self.play_step(progress, |step, _| step.trace())?),
            Request::Plan(topic) => Reply::Plan(plans::plan_with_progress(self.model()?, topic, &progress)?),
            Request::TrainingAccuracy => Reply::Plan(plans::training_accuracy()?),
            Request::InferenceAccuracy => Reply::Plan(plans::inference::accuracy::plan()?),
            Request::Sweep(sweep, slice) => Reply::Swept(plans::sweep_points(self.model()?, &sweep, &executor(slice))?),
            Request::Overviews(texts, slice) => Reply::Overviews(plans::overviews(texts, &executor(slice))),
            Request::CompareWith(text) => Reply::Comparison(comparison::compare(&text, self.model()?)?),
            Request::ChangesFrom(text) => {
                let first = validation::open(&text)?;
                Reply::Changes(Box::new(diff::compare(&first, self.model()?, &executor(Slice::WHOLE)).changes()))
            }
            Request::Advise(slice) => Reply::Advised(self.advisor()?.run(&Sliced { slice, progress: |_| {} })),
            Request::PartsCsv => Reply::Text(bom::parts_csv(self.model()?)),
            Request::Review { pinned, is_of_pinned, address } => {
                let pinned = pinned.as_deref().map(validation::open).transpose()?;
                let mut review =
                    Review { design: self.model()?, alternative: pinned.as_ref(), address: Some(&address) };
                if is_of_pinned && let Some(alternative) = &mut review.alternative {
                    std::mem::swap(&mut review.design, alternative);
                }
                Reply::Text(review::page(review, &executor(Slice::WHOLE))?)
            }
        };
        Ok(reply)
    }

    fn show(&mut self, text: &str) -> Result<Reply> {
        let open = self.load(text)?;
        let shown = shown::shown(&open.model, open.picture().clone());
        Ok(Reply::Shown(Box::new(shown)))
    }

    fn show_fabric_file(&mut self, text: &str) -> Result<Reply> {
        let earlier = self.open.as_ref().map(|open| &open.model);
        let Arrival { model, is_later_dump, message } = arrival::of(validation::open(text)?, earlier);
        let open = self.open.insert(OpenScenario::new(model));
        let shown = shown::shown(&open.model, open.picture().clone());
        Ok(Reply::Shown(Box::new(Shown { is_later_dump, message, ..shown })))
    }

    /// A log or a model's shape is handed back, since it needs the cluster that is open and must not replace it.
    fn open_file(&mut self, bytes: Arc<[u8]>, file_name: &str, corrections: &[(String, String)]) -> Result<Reply> {
        let is_corrected = !corrections.is_empty();
        if let Some(open) = &self.open
            && !is_corrected
            && joining::adds_to(&open.model, &bytes)
        {
            let name = if file_name.is_empty() { "the pasted text" } else { file_name };
            return Ok(Reply::Addition(NamedFile { name: name.to_owned(), bytes }));
        }
        let corrections = Corrections::from_pairs(corrections)?;
        let opened = import::open_corrected(&bytes, file_name, &corrections).and_then(|opened| {
            let may_be_later_dump = opened.reading.is_some() && !is_corrected;
            if may_be_later_dump { self.show_fabric_file(&opened.text) } else { self.show(&opened.text) }
        });
        if opened.is_ok() {
            return opened;
        }
        if files::is_model_config(&bytes) {
            return Ok(Reply::ModelShape(Edit::SetAll(files::model_shape(&bytes)?)));
        }
        match files::kind_of_log(&bytes) {
            Some(files::Log::NcclTests) => Ok(Reply::Log(bytes)),
            Some(files::Log::Jobs) => Ok(Reply::JobLog(bytes)),
            None => opened,
        }
    }

    fn add_file(&mut self, file: &NamedFile) -> Result<Reply> {
        let named = joining::NamedBytes { name: &file.name, bytes: &file.bytes };
        let (model, sentence) = joining::add(self.model()?, named)?;
        let notice = Some(format!("{sentence} Undo takes that back."));
        Ok(self.show_edited(edit::Edited { model, added: Vec::new(), notice }))
    }

    fn edit(&mut self, edit: &Edit) -> Result<Reply> {
        let edited = edit::apply(self.model()?, edit)?;
        Ok(self.show_edited(edited))
    }

    fn edit_in_lesson(&mut self, edit: &Edit, step: usize, opened_text: &str) -> Result<Reply> {
        let model = self.model()?;
        let start = lesson::restart::start_again(model, opened_text, step).ok();
        let edited = lesson::locks::apply(model, start.as_ref().unwrap_or(model), step, edit)?;
        Ok(self.show_edited(edited))
    }

    fn show_edited(&mut self, edited: edit::Edited) -> Reply {
        let open = self.replace_model(edited.model);
        let mut shown = shown::shown(&open.model, open.picture().clone());
        shown.added = edited.added;
        shown.message = edited.notice;
        Reply::Shown(Box::new(shown))
    }

    fn lesson_page(&mut self, step: usize, opened_text: &str) -> Result<Reply> {
        let model = self.model()?;
        // An earlier solution may build on a change that the reader was told to make. Then the step has no known start.
        let start = lesson::restart::start_again(model, opened_text, step).ok();
        Ok(Reply::Lesson(lesson::page(model, start.as_ref().unwrap_or(model), step)?))
    }

    fn help_with_lesson(&mut self, help: Help, step: usize, opened_text: &str) -> Result<Reply> {
        let model = match help {
            Help::StartAgain => lesson::restart::start_again(self.model()?, opened_text, step)?,
            Help::ShowMe => lesson::restart::show_me(self.model()?, opened_text, step)?,
            Help::PutBack => lesson::restart::put_back(self.model()?, opened_text, step)?,
        };
        self.show(model.document.text())
    }

    /// Asks the player of the workload, which is made when it is first needed.
    fn play<T>(&mut self, ask: impl FnOnce(&mut Player, &Model) -> T) -> Result<T> {
        let open = self.scenario()?;
        let player = match &mut open.player {
            Some(player) => player,
            empty => empty.insert(Player::new(&open.model)?),
        };
        Ok(ask(player, &open.model))
    }

    /// The same for the packets, which are played to their end first.
    fn play_packets<T>(&mut self, progress: fn(f64), ask: impl FnOnce(&mut packets::Player, &Model) -> T) -> Result<T> {
        let open = self.scenario()?;
        let player = match &mut open.packets {
            Some(player) => player,
            empty => empty.insert(packets::Player::new(&open.model, &progress)?),
        };
        Ok(ask(player, &open.model))
    }

    /// The same for a training step.
    fn play_step<T>(&mut self, progress: fn(f64), ask: impl FnOnce(&PlayedStep, &Model) -> T) -> Result<T> {
        let open = self.scenario()?;
        let step = match &mut open.step {
            Some(step) => step,
            empty => empty.insert(PlayedStep::new(&open.model, &progress)?),
        };
        Ok(ask(step, &open.model))
    }

    /// The page asks for a few designs at a time, so that the first show early.
    fn advisor(&mut self) -> Result<&advisor::Search> {
        let open = self.scenario()?;
        match &mut open.advisor {
            Some(search) => Ok(search),
            empty => Ok(empty.insert(advisor::Search::new(&open.model)?)),
        }
    }
}

impl OpenScenario {
    fn new(model: Model) -> Self {
        Self { model, picture: OnceCell::new(), outline: None, player: None, packets: None, step: None, advisor: None }
    }

    fn picture(&self) -> &Arc<Picture> {
        self.picture.get_or_init(|| Arc::new(layout::picture(&self.model.cluster)))
    }

    fn select(&self, parts: Vec<Part>) -> Reply {
        let selected = inspect::select(&self.model, self.picture(), parts);
        Reply::Selected(selected.map(Box::new))
    }

    fn select_named(&self, names: &[String]) -> Reply {
        let parts = names.iter().flat_map(|name| self.model.cluster.resolve_exactly(name));
        self.select(parts.collect())
    }

    fn headline(&mut self) -> Reply {
        let outline = self.outline.insert(Outline::new(&self.model));
        Reply::Headline(outline.headline())
    }

    fn analysis(&mut self) -> Reply {
        let outline = self.outline.take().unwrap_or_else(|| Outline::new(&self.model));
        Reply::Analysis(Box::new(outline.complete(&self.model)))
    }
}
