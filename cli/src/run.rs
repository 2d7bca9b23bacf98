//! Hands each command to the engine, and gives its answer as a table or as JSON.

use crate::arguments::{self, Arguments, Command, Setting};
use crate::input::{self, Input, Outcome};
use crate::tables;
use crate::threads::AllCores;
use serde::Serialize;
use serde_json::json;
use sim_base::error::{Error, Result};
use sim_base::terms::collective::usual_sizes;
use sim_base::terms::formats::Format;
use sim_base::terms::scheduling::Comparison;
use sim_engine::executor::Executor;
use sim_engine::reading::ReportOfFile;
use sim_engine::review::{self, Review};
use sim_engine::{
    Model, bom, collectives, commands, diff, edit, fabric_report, files, forwarding_tables, jobs, losses, packets,
    plans, route, still, traffic,
};
use sim_view::collectives::{LogOptions, Question};
use sim_view::plans::Topic;
use std::path::PathBuf;

/// What a command prints to standard output.
pub fn run(arguments: &Arguments) -> Outcome {
    let run = Run { is_json: arguments.json, settings: arguments.all_settings()? };
    match &arguments.command {
        Command::Analyze(input) => run.analyze(input),
        Command::Diff(flags) => run.diff(flags),
        Command::Collective(flags) => run.collective(flags),
        Command::NcclLog(flags) => run.nccl_log(flags),
        Command::Route(flags) => run.on_routed(&flags.input, flags.tables.as_ref(), |model| {
            let route = route::between(model, &flags.from, &flags.to)?.route;
            Ok(run.either(&route.report(), tables::fabric::route(&route)))
        }),
        Command::Traffic(flags) => run.on_routed(&flags.input, flags.tables.as_ref(), |model| {
            let report = traffic::load(model)?.report;
            Ok(run.shown(&report, tables::fabric::traffic))
        }),
        Command::Packets(flags) => run.on(&flags.input, |model| {
            if let Some(study) = flags.study {
                let plan = packets::study(model, study, &AllCores::new())?;
                return Ok(run.either(&plan.study_report(), tables::plans::plan(&plan)));
            }
            let report = packets::report(model, &AllCores::new())?;
            Ok(run.shown(&report, |report| tables::plans::plan(&packets::describe(report))))
        }),
        Command::Schedule(flags) => run.schedule(flags),
        Command::Train(flags) => run.train(flags),
        Command::Infer(flags) => run.infer(flags),
        Command::Plan(flags) => run.on(&flags.input, |model| {
            let cores = AllCores::new();
            let plan = plans::plan_with_progress(model, flags.topic, &|share| cores.progress(share))?;
            Ok(run.either(&plan.report(), tables::plans::plan(&plan)))
        }),
        Command::Sweep(flags) => run.on(&flags.input, |model| {
            let report = plans::sweep_report(model, &flags.key, &flags.values, &flags.figure, &AllCores::new())?;
            Ok(run.shown(&report, tables::plans::sweep))
        }),
        Command::Advise(flags) => run.on(&flags.input, |model| {
            let advice = plans::advise(model, &AllCores::new())?;
            Ok(run.shown(&advice, tables::plans::advice))
        }),
        Command::Bom(flags) => run.bom(flags),
        Command::Review(flags) => run.review(flags),
        Command::Export(flags) => run.on(&flags.input, |model| {
            let text = files::export(model, flags.format)?;
            let losses = losses::of_saved(model, flags.format, &text);
            input::warn("note", losses.as_slice());
            if run.is_json {
                return Ok(as_json(&json!({ "format": flags.format, "text": text, "losses": losses })));
            }
            Ok(text)
        }),
        Command::Render(flags) => run.on(&flags.input, |model| {
            let svg = still::render(model, flags.still())?;
            Ok(if run.is_json { as_json(&json!({ "svg": svg })) } else { svg })
        }),
        Command::Schema => {
            if !run.settings.is_empty() {
                return Err("`schema` reads no scenario, so --set has nothing to change".to_owned());
            }
            Ok(as_json(&sim_scenario::json_schema::schema()))
        }
        Command::Share(input) => run.on(input, |model| {
            let fragment = commands::share(model);
            Ok(run.either(&json!({ "fragment": fragment }), format!("{fragment}\n")))
        }),
    }
}

/// What holds for every command.
struct Run {
    is_json: bool,
    settings: Vec<Setting>,
}

impl Run {
    fn shown<Report: Serialize>(&self, report: &Report, table: fn(&Report) -> String) -> String {
        if self.is_json { as_json(report) } else { table(report) }
    }

    fn either(&self, report: &impl Serialize, table: String) -> String {
        if self.is_json { as_json(report) } else { table }
    }

    /// Opens the input, warns of what it assumes, and works on it.
    fn on(&self, input: &Input, work: impl FnOnce(&Model) -> Result<String>) -> Outcome {
        let model = self.open(input)?;
        warn_of_assumptions(&model);
        work(&model).map_err(|error| self.blame(Some(input), error))
    }

    /// As `on`, with the forwarding tables in a file. The settings come after them, and so may still change the routing.
    fn on_routed(
        &self,
        input: &Input,
        tables: Option<&PathBuf>,
        work: impl FnOnce(&Model) -> Result<String>,
    ) -> Outcome {
        let Some(path) = tables else { return self.on(input, work) };
        let file = Input::from(path);
        let routed =
            forwarding_tables::apply_file(&input.open()?, &file.bytes()?).map_err(|error| file.blame(&error))?;
        let model = self.with_settings(routed)?;
        warn_of_assumptions(&model);
        work(&model).map_err(|error| self.blame(Some(input), error))
    }

    fn open(&self, input: &Input) -> Outcome<Model> {
        let mut model = self.with_settings(input.open()?)?;
        input::show_routing_progress(&mut model);
        Ok(model)
    }

    fn analyze(&self, input: &Input) -> Outcome {
        let files::Opened { model, reading } = input.open_with_reading()?;
        let mut model = self.with_settings(model)?;
        input::show_routing_progress(&mut model);
        warn_of_assumptions(&model);
        let report = fabric_report::analyze(&model).report;
        let mut table = tables::fabric::report(&report);
        if let Some(reading) = &reading {
            table += &tables::reading::reading(reading);
        }
        Ok(self.either(&ReportOfFile { report, reading }, table))
    }

    /// Puts the shape in a `config.json` before the settings, so that `--set` can still change it.
    fn with_model_shape(&self, config: Option<&PathBuf>) -> Outcome<Self> {
        let mut settings = Vec::new();
        if let Some(path) = config {
            let file = Input::from(path);
            settings = files::model_shape(&file.bytes()?).map_err(|error| file.blame(&error))?;
        }
        settings.extend(self.settings.iter().cloned());
        Ok(Self { is_json: self.is_json, settings })
    }

    fn train(&self, flags: &arguments::Train) -> Outcome {
        let run = self.with_model_shape(flags.model.as_ref())?;
        let model = run.open(&flags.input)?;
        warn_of_assumptions(&model);
        let cores = AllCores::new();
        let step = plans::PlayedStep::new(&model, &|share| cores.progress(share));
        let step = step.map_err(|error| run.blame(Some(&flags.input), error))?;
        if let Some(path) = &flags.trace_out {
            input::write_new(path, &step.trace())?;
        }
        Ok(self.either(&step.report(&model), tables::plans::plan(&step.plan(&model))))
    }

    fn infer(&self, flags: &arguments::Infer) -> Outcome {
        let mut run = self.with_model_shape(flags.model.as_ref())?;
        if flags.model.is_some() {
            // The shape is written under `[training]`, whose model is served unless `[inference]` names another.
            run.settings.insert(0, ("inference.model".to_owned(), String::new()));
        }
        run.on(&flags.input, |model| {
            let inference = plans::infer(model)?;
            Ok(self.either(&inference.report, tables::plans::plan(&inference.plan)))
        })
    }

    fn with_settings(&self, model: Model) -> Outcome<Model> {
        files::with_settings(model, &self.settings).map_err(|error| {
            let settings: Vec<String> = self.settings.iter().map(|(key, value)| format!("{key}={value}")).collect();
            format!("with {}: {error}", settings.join(", "))
        })
    }

    fn blame(&self, input: Option<&Input>, error: Error) -> String {
        let Some(input) = input else { return error.message };
        // Settings change the text, whose lines are then not those of the file.
        let error = if self.settings.is_empty() { error } else { Error::new(error.message) };
        input.blame(&error)
    }

    /// Settings apply to both clusters.
    fn diff(&self, flags: &arguments::Diff) -> Outcome {
        let first = self.open(&Input::joined(&flags.a, &flags.with))?;
        let second = self.open(&Input::joined(&flags.b, &flags.with))?;
        for (side, model) in [("A", &first), ("B", &second)] {
            input::warn(&format!("assumed of {side}"), &model.scenario().assumptions);
            input::warn(&format!("note on {side}"), &model.scenario().notices);
        }
        let compared = diff::compare(&first, &second, &AllCores::new());
        if let Some(path) = &flags.csv {
            input::write_new(path, &compared.csv())?;
        }
        Ok(if self.is_json { as_json(&compared.report()) } else { tables::fabric::changes(&compared.changes()) })
    }

    fn bom(&self, flags: &arguments::Bom) -> Outcome {
        let model = self.open(&flags.input)?;
        warn_of_assumptions(&model);
        let blame = |error| self.blame(Some(&flags.input), error);
        if let Some(path) = &flags.csv {
            input::write_new(path, &bom::parts_csv(&model))?;
        }
        if let Some(path) = &flags.cable_plan {
            let text = files::export(&model, Format::CablePlan).map_err(blame)?;
            input::write_new(path, &text)?;
            input::warn("note", losses::of_saved(&model, Format::CablePlan, &text).as_slice());
        }
        if self.is_json {
            return Ok(as_json(&bom::report(&model)));
        }
        let racks = plans::plan(&model, Topic::Racks).map_err(blame)?;
        Ok(tables::plans::bom(&bom::plan(&model), &racks))
    }

    /// `--set` changes the design alone.
    fn review(&self, flags: &arguments::Review) -> Outcome {
        if self.is_json {
            return Err("`review` prints HTML and has no --json: for figures, use `bom` or `plan`".to_owned());
        }
        let bytes = flags.input.bytes()?;
        let design = self.with_settings(flags.input.open_bytes(&bytes)?.model)?;
        warn_of_assumptions(&design);

        let mut alternative = match &flags.alternative {
            Some(path) => Some(Input::from(path).open()?),
            None => review::pinned_in(&bytes).map_err(|error| flags.input.blame(&error))?,
        };
        if !flags.alternative_set.is_empty() {
            let unchanged = alternative.as_ref().unwrap_or(&design);
            let changed = edit::override_keys(unchanged, &flags.alternative_set);
            alternative = Some(changed.map_err(|error| format!("with --alternative-set: {}", error.message))?);
        }
        let address = flags.address.clone().or_else(|| review::address_in(&bytes));
        let review = Review { design: &design, alternative: alternative.as_ref(), address: address.as_deref() };
        review::page(review, &AllCores::new()).map_err(|error| error.message)
    }

    fn nccl_log(&self, flags: &arguments::NcclLog) -> Outcome {
        let log = Input::from(&flags.log);
        let options = LogOptions {
            op: flags.op,
            ranks: flags.ranks,
            ranks_per_node: flags.ranks_per_node,
            ..LogOptions::default()
        };
        let checked = match &flags.input {
            Some(path) => {
                let model = self.open(&Input::joined(path, &flags.with))?;
                collectives::check_log_with(&log.bytes()?, Some(&model), &options)
            }
            None => commands::check_log_alone(&log.bytes()?, &self.settings, &options),
        };
        let report = checked.map_err(|error| log.blame(&error))?;
        input::warn("assumed", &report.assumptions);
        if let Some(path) = &flags.save_fit {
            if !report.has_fit() {
                return Err("there is no fit to save, since nothing in this log could be predicted".to_owned());
            }
            input::write_new(path, &report.fitted_scenario)?;
        }
        Ok(self.shown(&report, tables::collectives::log))
    }

    fn collective(&self, flags: &arguments::Collective) -> Outcome {
        if flags.links && flags.size.len() > 1 {
            return Err("--links takes one --size".to_owned());
        }
        self.on_routed(&flags.input, flags.tables.as_ref(), |model| {
            if flags.together {
                return Ok(self.shown(&collectives::together(model)?.report, tables::collectives::together));
            }
            if flags.links {
                let bytes = flags.size.first().map_or(Question::default().bytes, |size| size.0);
                let question = Question { op: flags.op, algorithm: flags.algorithm, bytes };
                return Ok(self.shown(&collectives::links_report(model, question)?, tables::collectives::links));
            }
            let given: Vec<u64> = flags.size.iter().map(|size| size.0).collect();
            let sizes = if given.is_empty() { usual_sizes(flags.op) } else { given };
            let report = collectives::report(model, flags.op, flags.algorithm, &sizes)?;
            Ok(self.shown(&report, tables::collectives::collective))
        })
    }

    fn schedule(&self, flags: &arguments::Schedule) -> Outcome {
        let names_a_tier = flags.separate_teams.is_some() || flags.separate_kinds.is_some();
        if names_a_tier && flags.compare != Some(Comparison::Tiers) {
            return Err("--separate-teams and --separate-kinds are for --compare tiers".to_owned());
        }
        let log = read_job_log(flags)?;
        let input = flags.input.as_ref().map(|path| Input::joined(path, &flags.with));
        let blame = |error| self.blame(input.as_ref(), error);
        let model = match (&input, &log) {
            (Some(input), _) => self.open(input)?,
            (None, Some(log)) => self.with_settings(commands::flat_pool_for(log).map_err(blame)?)?,
            (None, None) => unreachable!("clap asks for INPUT unless there is a log"),
        };
        warn_of_assumptions(&model);

        if let Some(comparison) = flags.compare {
            let compared = commands::compare_schedules(&model, log, comparison, &AllCores::new()).map_err(blame)?;
            input::warn("note", &compared.notices);
            return Ok(self.shown(&compared, tables::jobs::comparison));
        }
        let played = jobs::play(&model, log, &AllCores::new()).map_err(blame)?;
        let report = played.report(&model);
        input::warn("note", &report.notices);
        if let Some(path) = &flags.csv {
            input::write_new(path, &played.csv(&model))?;
        }
        if let Some(path) = &flags.ranking {
            input::write_new(path, &played.ranking_csv(&model).map_err(blame)?)?;
        }
        let mut table = tables::jobs::schedule(&report);
        if let Some(ranking) = played.ranking_table(&model, tables::jobs::MAX_RANKED_JOBS) {
            table += &tables::jobs::ranking(&ranking);
        }
        // The program is about to end, and freeing a million jobs takes a while.
        std::mem::forget(played);
        Ok(self.either(&report, table))
    }
}

fn read_job_log(flags: &arguments::Schedule) -> Outcome<Option<commands::JobLog>> {
    let Some(path) = &flags.trace else { return Ok(None) };
    let file = Input::from(path);
    let columns = flags.column.iter().cloned().collect();
    let log = commands::read_job_log(&file.bytes()?, &columns).map_err(|error| file.blame(&error))?;
    Ok(Some(log))
}

fn warn_of_assumptions(model: &Model) {
    input::warn("assumed", &model.scenario().assumptions);
    input::warn("note", &model.scenario().notices);
}

fn as_json(report: &impl Serialize) -> String {
    serde_json::to_string_pretty(report).expect("reports are plain data") + "\n"
}
