//! What the page asks of the engine, and what the engine answers.

use crate::collectives::accuracy::Accuracy;
use crate::collectives::{Curves, Links, LogOptions, LogReport, Question, ScalingPoint, Timed, Together, Walkthrough};
use crate::diff::Changes;
use crate::edit::Edit;
use crate::fabric::{Analysis, Between};
use crate::figure::Figure;
use crate::inspection::Selected;
use crate::jobs::{Comparison, Entry, Gantt, Headings, Moment, Workload};
use crate::packets::{self, PacketFrame, PlayedPackets};
use crate::picture::{Marked, Orientation, Picture};
use crate::plans::{Plan, Topic};
use crate::reading::{Corrections, ReadingForm};
use crate::route::Routed;
use crate::scene::chart::Chart;
use crate::scene::inside::InsideLoad;
use crate::shown::Shown;
use crate::sweep::{self, Sweep};
use crate::timeline::StepTimeline;
use crate::traffic::Loaded;
use crate::{advisor, compare, lesson};
use serde::{Deserialize, Serialize};
use sim_base::error::Error;
use sim_base::ids::Part;
use sim_base::terms::collective::Operation;
use sim_base::terms::formats::Format;
use sim_base::terms::scheduling::Columns;
use std::sync::Arc;

/// A question about the scenario that the engine was last given.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub enum Request {
    /// Replaces the scenario with a file's.
    Open {
        bytes: Arc<[u8]>,
        file_name: String,
        corrections: Corrections,
    },
    /// What to make of files that came together. The scenario stays as it is.
    Join(Vec<NamedFile>),
    /// Replaces the scenario with one that has taken in a list of nodes, the inside of a node, or forwarding tables.
    AddFile(NamedFile),
    /// Replaces the scenario with this text.
    Show(Arc<str>),
    /// Replaces the scenario with an edited one.
    Edit(Edit),
    /// Replaces the scenario with that at the start or at the end of a lesson's step.
    LessonHelp {
        help: lesson::Help,
        step: usize,
        /// The scenario as it was opened.
        opened_text: Arc<str>,
    },
    /// An `Edit` that is refused if it changes what a lesson's step locks.
    LessonEdit {
        edit: Edit,
        step: usize,
        opened_text: Arc<str>,
    },

    Inspect(Vec<Part>),
    /// Inspects whichever of these parts still exist.
    Find(Vec<String>),
    /// Between the two nodes with these names.
    Route([String; 2]),
    Floor(Orientation),
    /// The floor beside the elevation of the rack with this name, or alone if there is no such rack.
    Rack(String, Orientation),
    /// The block diagram.
    Blocks(Orientation),
    /// The fragment of a share link.
    Link {
        /// The text of the scenario that this one is compared with.
        pinned: Option<Arc<str>>,
        view_json: Option<String>,
    },
    Lesson {
        /// From 0.
        step: usize,
        /// The scenario as it was opened.
        opened_text: Arc<str>,
    },
    /// Holds what the reader typed against a lesson's question.
    LessonAnswer(lesson::NumberQuestion, String),
    LessonResults {
        progress: lesson::Progress,
        opened_text: Arc<str>,
    },
    Export(Format),
    /// How a file is read. The scenario stays as it is.
    Reading(Arc<[u8]>, Corrections),

    /// The least cut between two selections of devices, given by name.
    CutBetween([Vec<String>; 2]),
    Traffic,
    /// The few figures that are shown first. `Analyze` goes on from there.
    Headline,
    Analyze,

    /// Plays the scenario's packets to their end, and keeps what the next two need.
    PlayPackets,
    PacketFrame(packets::FrameQuestion),
    /// The queue of the fullest port of these parts, or of all if there are none.
    QueueChart(Vec<Part>),
    PacketStudy(packets::Study),

    Collective(Question),
    Curves(Operation),
    Scaling(Question),
    Walk(Question),
    Links(Question),
    LinksCsv(Question),
    /// Plays the scenario's list of collectives.
    Together,
    /// What the collective puts on the links of the node with this name.
    InsideLoad(String, Question),
    /// Holds an nccl-tests log against the prediction.
    CheckLog(Arc<[u8]>, LogOptions),
    Accuracy,

    /// Plays the workload some way further.
    Simulate,
    /// What runs so many seconds into the workload.
    Moment(f64),
    /// The page of the Gantt chart round that time.
    Gantt(f64),
    JobsCsv,
    /// Where the jobs of a replayed log sat.
    RankingCsv,
    CompareSchedules(Comparison, Slice),
    /// Of a job log, with the columns that the user has chosen.
    Headings(Arc<[u8]>, Columns),

    Plan(Topic),
    /// Plays a training step, and keeps what the next two need.
    PlayStep,
    /// What the step sends from one time to another, in seconds.
    StepTraffic([f64; 2]),
    StepTrace,
    TrainingAccuracy,
    InferenceAccuracy,
    Sweep(Sweep, Slice),
    /// The buyer's figures of the scenarios with these texts.
    Overviews(Vec<String>, Slice),
    /// With scenario A, whose text this is.
    CompareWith(Arc<str>),
    /// The parts that differ from those of scenario A, whose text this is.
    ChangesFrom(Arc<str>),
    Advise(Slice),
    PartsCsv,
    /// The review, as HTML.
    Review {
        /// The text of the alternative.
        pinned: Option<Arc<str>>,
        /// The pinned scenario is reviewed, and the open one is the alternative.
        is_of_pinned: bool,
        /// The explorer's own, for the link that reopens the design.
        address: String,
    },
}

#[derive(Debug, Serialize, Deserialize)]
pub enum Reply {
    /// The share done so far; the answer is still to come.
    Progress(f64),
    Refused(Error),

    Shown(Box<Shown>),
    /// What was opened is an nccl-tests log, and no cluster.
    Log(Arc<[u8]>),
    /// What was opened is a job log.
    JobLog(Arc<[u8]>),
    /// What was opened is a model's `config.json`. This edit gives the open scenario its shape.
    ModelShape(Edit),
    /// What was opened is no cluster of its own, but one for `Request::AddFile`.
    Addition(NamedFile),
    Joined(Joined),
    Selected(Option<Box<Selected>>),
    Route(Routed),
    Picture(Box<Picture>),
    Text(String),
    Exported {
        text: String,
        /// Sentences on what the file does not keep.
        losses: Option<String>,
    },
    Lesson(lesson::Page),
    Verdict(lesson::Verdict),
    LessonResults(lesson::Results),
    /// None unless it is a fabric file.
    Reading(Option<ReadingForm>),

    Cut(Between),
    Traffic(Loaded),
    Headline(Vec<Figure>),
    Analysis(Box<Analysis>),

    PlayedPackets(Box<PlayedPackets>),
    PacketFrame(PacketFrame),
    Chart(Chart),

    Collective(Box<Timed>),
    Curves(Curves),
    Scaling(Vec<ScalingPoint>),
    Walk(Walkthrough),
    Links(Links),
    Together(Together),
    InsideLoad(InsideLoad),
    CheckedLog(LogReport),
    Accuracy(Accuracy),

    Workload(Workload),
    Moment(Moment),
    Gantt(Gantt),
    Entries(Vec<Entry>),
    Headings(Headings),

    Plan(Plan),
    StepTimeline(StepTimeline),
    Marked(Marked),
    Swept(Vec<sweep::Point>),
    Overviews(Vec<Vec<Figure>>),
    Comparison(compare::ScenarioComparison),
    Changes(Box<Changes>),
    Advised(advisor::Tried),
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct NamedFile {
    pub name: String,
    pub bytes: Arc<[u8]>,
}

/// The files to open, in place of several that came together.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Joined {
    /// The new cluster. None if all the files add to the open one.
    pub first: Option<NamedFile>,
    /// It shows the fabric that is open, at another time.
    pub is_later_dump: bool,
    /// What became of the open cluster's settings.
    pub message: Option<String>,
    /// In turn, once the first is open.
    pub then: Vec<NamedFile>,
}

/// One worker's part of a list of tasks: every `count`th, from `index` on.
#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
pub struct Slice {
    pub index: usize,
    pub count: usize,
}

impl Slice {
    pub const WHOLE: Self = Self { index: 0, count: 1 };
}
