//! The commands and their flags. A flag that stands for a scenario key is applied as `--set` is.

use crate::input::Input;
use clap::{Args, Parser, Subcommand};
use sim_base::error::Error;
use sim_base::terms::collective::{Algorithm, Operation};
use sim_base::terms::formats::Format;
use sim_base::terms::scheduling::{Column, Placement, Policy, Replay};
use sim_base::terms::traffic::Pattern;
use sim_base::units::Bytes;
use sim_engine::still::{MAX_DEGREES_ABOVE, Still, ThemeName};
use sim_view::jobs::Comparison;
use sim_view::packets::Study;
use sim_view::plans::Topic;
use sim_view::tabs::Tab;
use std::path::PathBuf;

/// A scenario key, with its parts joined by dots, and the value that was typed for it.
pub type Setting = (String, String);

const MANUAL: &str = "The manual starts with four short walk-throughs. It is under Help in the explorer, and in docs/ \
    in the repository.";

/// Routes, bisection bandwidth and collective times of HPC and AI clusters.
#[derive(Parser)]
#[command(version, after_help = MANUAL)]
pub struct Arguments {
    #[command(subcommand)]
    pub command: Command,
    /// Print one JSON object.
    #[arg(long, global = true)]
    pub json: bool,
    /// Give a key of the scenario another value, such as fabric.nodes=64. It may be repeated.
    #[arg(long = "set", global = true, value_name = "KEY=VALUE", value_parser = setting)]
    pub settings: Vec<Setting>,
}

#[derive(Subcommand)]
pub enum Command {
    /// Count the parts, find the diameter and the bisection bandwidth, and check for weaknesses.
    Analyze(Input),
    /// List the parts that differ between two clusters, and what each difference costs.
    Diff(Diff),
    /// Time a collective operation, over all GPUs unless the scenario says otherwise.
    Collective(Collective),
    /// Hold an nccl-tests log against the prediction, and say what may be wrong.
    NcclLog(NcclLog),
    /// Show the route between two nodes, hop by hop.
    Route(Route),
    /// Load the fabric with a traffic pattern, and find the hottest links.
    Traffic(Traffic),
    /// Play the traffic packet by packet, with queues, pauses, drops and deadlock.
    Packets(Packets),
    /// Play a workload or a job log, and judge the schedule.
    Schedule(Schedule),
    /// Time a training step of the scenario's [training], and suggest a layout.
    Train(Train),
    /// Time the serving of the scenario's [inference], and count its replicas.
    Infer(Infer),
    /// Answer a buyer's question.
    Plan(Plan),
    /// Find one figure for several values of one of the scenario's keys.
    Sweep(Sweep),
    /// Search fabrics for the best trade-offs of cost and speed.
    Advise(Advise),
    /// List the parts with their prices, and write the cable plan.
    Bom(Bom),
    /// Print a review of the design as one HTML page, ready to be printed.
    Review(Review),
    /// Print the cluster in another format.
    Export(Export),
    /// Print the picture as SVG.
    Render(Render),
    /// Print the JSON Schema of scenarios.
    Schema,
    /// Print the fragment of a share link, to be put after the explorer's address.
    Share(Input),
}

#[derive(Args)]
pub struct Collective {
    #[command(flatten)]
    pub input: Input,
    #[arg(long, default_value = "all-reduce", help = one_of(Operation::ALL, ""))]
    pub op: Operation,
    /// Sizes of the whole array, such as 8,1MiB,1GiB [default: 8 B to 16 GiB].
    #[arg(long, value_delimiter = ',')]
    pub size: Vec<Bytes>,
    #[arg(long, default_value = "auto", help = one_of(Algorithm::ALL, ""))]
    pub algorithm: Algorithm,
    /// Give the bytes on every link, at one size [default: 1GiB].
    #[arg(long)]
    pub links: bool,
    /// Play the scenario's [[collectives.together]], which share the links.
    #[arg(long, conflicts_with_all = ["op", "size", "algorithm", "links"])]
    pub together: bool,
    /// InfiniBand forwarding tables to route by, from ibroute, dump_fts or OpenSM.
    #[arg(long, value_name = "FILE")]
    pub tables: Option<PathBuf>,
}

#[derive(Args)]
pub struct NcclLog {
    /// The output of nccl-tests (text or JSON), OSU or IMB; - for standard input.
    pub log: PathBuf,
    /// The cluster that it ran on [default: one assumed from the log].
    pub input: Option<PathBuf>,
    /// A further file of the same cluster, such as slurm.conf. It may be repeated.
    #[arg(long, value_name = "FILE", requires = "input")]
    pub with: Vec<PathBuf>,
    #[arg(long, help = one_of(Operation::ALL, " [default: the one that the log shows]"))]
    pub op: Option<Operation>,
    /// How many ranks ran, where the log does not state it.
    #[arg(long)]
    pub ranks: Option<u32>,
    /// How many ranks shared a node, where the log does not state it.
    #[arg(long)]
    pub ranks_per_node: Option<u32>,
    /// Write the scenario, with the latency and efficiency that fit the log, to this new file.
    #[arg(long, value_name = "FILE")]
    pub save_fit: Option<PathBuf>,
}

#[derive(Args)]
pub struct Diff {
    /// The earlier dump, or the design.
    pub a: PathBuf,
    /// The later dump.
    pub b: PathBuf,
    /// A further file of both clusters, such as slurm.conf. It may be repeated.
    #[arg(long, value_name = "FILE")]
    pub with: Vec<PathBuf>,
    /// Write every change to this new file.
    #[arg(long, value_name = "FILE")]
    pub csv: Option<PathBuf>,
}

#[derive(Args)]
pub struct Route {
    #[command(flatten)]
    pub input: Input,
    /// The node that it starts at.
    pub from: String,
    /// The node that it ends at.
    pub to: String,
    /// InfiniBand forwarding tables to route by, from ibroute, dump_fts or OpenSM.
    #[arg(long, value_name = "FILE")]
    pub tables: Option<PathBuf>,
}

#[derive(Args)]
pub struct Traffic {
    #[command(flatten)]
    pub input: Input,
    #[arg(long, help = one_of(Pattern::ALL, SCENARIO_DEFAULT))]
    pattern: Option<Pattern>,
    /// InfiniBand forwarding tables to route by, from ibroute, dump_fts or OpenSM.
    #[arg(long, value_name = "FILE")]
    pub tables: Option<PathBuf>,
}

#[derive(Args)]
pub struct Packets {
    #[command(flatten)]
    pub input: Input,
    /// In place of one run: latency against `load`, the risk of `deadlock`, or one network against several `planes`.
    #[arg(long)]
    pub study: Option<Study>,
}

#[derive(Args)]
pub struct Schedule {
    /// The cluster and its workload [default: a flat pool, as large as the log says].
    #[arg(required_unless_present = "trace")]
    pub input: Option<PathBuf>,
    /// A further file of the same cluster, such as slurm.conf. It may be repeated.
    #[arg(long, value_name = "FILE", requires = "input")]
    pub with: Vec<PathBuf>,
    /// A log to play in place of the scenario's jobs: SWF, CSV, PBS accounting, or the output of `sacct` or `squeue`.
    #[arg(long, value_name = "LOG")]
    pub trace: Option<PathBuf>,
    #[arg(long, help = one_of(Policy::ALL, SCENARIO_DEFAULT))]
    policy: Option<Policy>,
    #[arg(long, help = one_of(Placement::ALL, SCENARIO_DEFAULT))]
    placement: Option<Placement>,
    /// Keep the log's own nodes and times (as-logged), or schedule its jobs anew [default: as-logged if its node names
    /// are the cluster's, and neither --policy nor --placement is given].
    #[arg(long, value_name = "HOW")]
    replay: Option<Replay>,
    /// Play on a flat pool of this size.
    #[arg(long, value_parser = clap::value_parser!(u32).range(1..))]
    processors: Option<u32>,
    /// Read a column of the log from this heading, such as gpus=num_cards. The columns are name, team, submit, start,
    /// end, run-time, time-limit, gpus, nodes, processors, workers, memory, partition and node-list.
    #[arg(long, value_name = "COLUMN=HEADING", value_parser = column, requires = "trace")]
    pub column: Vec<(Column, String)>,
    /// Play the same arrivals under all policies, all placements, or tiers: one cluster, two, and a hybrid.
    #[arg(long, value_name = "WHAT", conflicts_with = "csv")]
    pub compare: Option<Comparison>,
    /// With --compare tiers: the teams that get a tier of their own, with commas between them.
    #[arg(long, value_name = "TEAMS", requires = "compare")]
    pub separate_teams: Option<String>,
    /// With --compare tiers: the kinds of job that do [default: training, unless teams are named].
    #[arg(long, value_name = "KINDS", requires = "compare")]
    pub separate_kinds: Option<String>,
    /// Write each job's times to this new file.
    #[arg(long, value_name = "FILE")]
    pub csv: Option<PathBuf>,
    /// Write where each job of a replayed log sat to this new file, as CSV.
    #[arg(long, value_name = "FILE", conflicts_with = "compare")]
    pub ranking: Option<PathBuf>,
}

impl Schedule {
    /// Whoever names a rule for a log wants it applied.
    fn replay(&self) -> Option<Replay> {
        let names_rule = self.policy.is_some() || self.placement.is_some();
        let could_replay = self.trace.is_some() && self.input.is_some();
        self.replay.or((names_rule && could_replay).then_some(Replay::Anew))
    }
}

#[derive(Args)]
pub struct Train {
    #[command(flatten)]
    pub input: Input,
    /// A Hugging Face config.json, whose shape replaces that of the scenario's model.
    #[arg(long, value_name = "FILE")]
    pub model: Option<PathBuf>,
    /// Also write the step's timeline to this new file, as Chrome trace JSON.
    #[arg(long, value_name = "FILE")]
    pub trace_out: Option<PathBuf>,
}

#[derive(Args)]
pub struct Infer {
    #[command(flatten)]
    pub input: Input,
    /// A Hugging Face config.json, whose shape replaces that of the served model.
    #[arg(long, value_name = "FILE")]
    pub model: Option<PathBuf>,
}

#[derive(Args)]
pub struct Plan {
    #[arg(help = one_of(Topic::ALL, ""))]
    pub topic: Topic,
    #[command(flatten)]
    pub input: Input,
}

#[derive(Args)]
pub struct Sweep {
    #[command(flatten)]
    pub input: Input,
    /// The scenario's key to vary, such as fabric.oversubscription or seed.
    #[arg(long)]
    pub key: String,
    /// Up to 32 values, with commas between.
    #[arg(long)]
    pub values: String,
    /// What to find for each, such as all-reduce, all-to-all, bisection, traffic, wait, step or hardware.
    #[arg(long)]
    pub figure: String,
}

#[derive(Args)]
pub struct Advise {
    #[command(flatten)]
    pub input: Input,
    /// How many GPUs to connect [default: the scenario's].
    #[arg(long)]
    gpus: Option<u32>,
    /// training, all-reduce or all-to-all [default: the scenario's].
    #[arg(long)]
    workload: Option<String>,
    /// The most that the hardware may cost.
    #[arg(long)]
    most_million_dollars: Option<f64>,
    /// The most that the site may draw.
    #[arg(long)]
    most_megawatts: Option<f64>,
}

#[derive(Args)]
pub struct Bom {
    #[command(flatten)]
    pub input: Input,
    /// Write the parts list to this new file.
    #[arg(long, value_name = "FILE")]
    pub csv: Option<PathBuf>,
    /// Write each cable's label, racks, positions, ports, length and medium to this new file, as CSV.
    #[arg(long, value_name = "FILE")]
    pub cable_plan: Option<PathBuf>,
}

#[derive(Args)]
pub struct Review {
    #[command(flatten)]
    pub input: Input,
    /// A second design to set beside it [default: the scenario that INPUT has pinned, if any].
    #[arg(long, value_name = "INPUT")]
    pub alternative: Option<PathBuf>,
    /// As --set, for the alternative, which is a copy of the design if there is no other. It may be repeated.
    #[arg(long, value_name = "KEY=VALUE", value_parser = setting)]
    pub alternative_set: Vec<Setting>,
    /// Where the explorer is served, for the link that reopens the design [default: that of INPUT, if it is a link].
    #[arg(long, value_name = "URL")]
    pub address: Option<String>,
}

#[derive(Args)]
pub struct Export {
    #[command(flatten)]
    pub input: Input,
    #[arg(long, default_value = "scenario", help = one_of(Format::ALL, ""))]
    pub format: Format,
}

#[derive(Args)]
pub struct Render {
    #[command(flatten)]
    pub input: Input,
    /// routes, traffic, packets, bisection, collectives or jobs [default: the wiring].
    #[arg(long)]
    view: Option<Tab>,
    /// Show the rack floor.
    #[arg(long)]
    floor: bool,
    /// Show the block diagram: one unit in full, and how many like it there are.
    #[arg(long, conflicts_with = "floor")]
    blocks: bool,
    /// See a 3D grid from so many degrees round to the right and above [default: 27,18].
    #[arg(long, value_name = "ROUND,ABOVE", value_parser = parse_turn, allow_hyphen_values = true)]
    turn: Option<[f32; 2]>,
    #[arg(long, default_value = "light", help = one_of(ThemeName::ALL, ""))]
    theme: ThemeName,
    /// In pixels.
    #[arg(long, default_value_t = Still::USUAL_WIDTH)]
    width: u16,
    /// In pixels.
    #[arg(long, default_value_t = Still::USUAL_HEIGHT)]
    height: u16,
}

fn parse_turn(text: &str) -> Result<[f32; 2], String> {
    let angles: Vec<Option<f32>> = text.split(',').map(|angle| angle.trim().parse().ok()).collect();
    match angles[..] {
        [Some(round), Some(above)] if round.is_finite() && above.abs() <= MAX_DEGREES_ABOVE => Ok([round, above]),
        _ => Err(format!("give two angles in degrees, as in 40,25, the second within ±{MAX_DEGREES_ABOVE}")),
    }
}

impl Render {
    pub fn still(&self) -> Still {
        Still {
            view: self.view,
            floor: self.floor,
            blocks: self.blocks,
            turn: self.turn.map(Into::into),
            theme: self.theme,
            width: self.width,
            height: self.height,
        }
    }
}

impl Arguments {
    /// Those of `--set`, and then those that the command's own flags stand for.
    pub fn all_settings(&self) -> Result<Vec<Setting>, String> {
        let mut settings = self.settings.clone();
        for (key, value) in self.command.flags_by_key() {
            let Some(value) = value else { continue };
            if settings.iter().any(|(given, _)| given == key) {
                return Err(format!("`{key}` is given both by --set and by its own flag"));
            }
            settings.push((key.to_owned(), value));
        }
        Ok(settings)
    }
}

impl Command {
    /// The scenario keys that have a flag in this command, each with the flag's value if it was given.
    fn flags_by_key(&self) -> Vec<(&'static str, Option<String>)> {
        match self {
            Self::Traffic(flags) => vec![("traffic.pattern", as_text(flags.pattern))],
            Self::Schedule(flags) => vec![
                ("workload.policy", as_text(flags.policy)),
                ("workload.placement", as_text(flags.placement)),
                ("workload.separate.teams", flags.separate_teams.clone()),
                ("workload.separate.kinds", flags.separate_kinds.clone()),
                ("workload.flat_pool", as_text(flags.processors)),
                ("workload.trace.replay", as_text(flags.replay())),
            ],
            Self::Advise(flags) => vec![
                ("advisor.gpus", as_text(flags.gpus)),
                ("advisor.workload", flags.workload.clone()),
                ("advisor.most_million_dollars", as_text(flags.most_million_dollars)),
                ("advisor.most_megawatts", as_text(flags.most_megawatts)),
            ],
            _ => Vec::new(),
        }
    }
}

fn as_text(flag: Option<impl ToString>) -> Option<String> {
    flag.map(|value| value.to_string())
}

const SCENARIO_DEFAULT: &str = " [default: the scenario's]";

/// A flag's help, from the names that it takes, so that a new name is listed as soon as it exists.
fn one_of(values: &[impl ToString], remark: &str) -> String {
    let names: Vec<String> = values.iter().map(ToString::to_string).collect();
    format!("One of {}{remark}", names.join(", "))
}

fn setting(text: &str) -> Result<Setting, Error> {
    match text.split_once('=') {
        Some((key, value)) if !key.trim().is_empty() => Ok((key.trim().to_owned(), value.to_owned())),
        _ => Err(Error::new("write KEY=VALUE, such as fabric.nodes=64")),
    }
}

fn column(text: &str) -> Result<(Column, String), Error> {
    let (column, heading) = text.split_once('=').ok_or_else(|| Error::new("write COLUMN=HEADING"))?;
    Ok((column.parse()?, heading.to_owned()))
}
