//! Every change to a scenario is one `Edit`, applied to its TOML so that comments survive.

mod cabling;
mod clipboard;
mod cut_off;
mod inner_parts;
pub(crate) mod later_dump;
mod networks;
mod new_gpu;
pub mod node_list;
mod orphans;
mod parts;
mod placing;
mod racks;
mod refusal;
mod renaming;
mod renumbering;
mod settings;
mod teams;

pub use clipboard::clip;

use crate::{jobs, validation};
use orphans::TrafficNames;
use sim_analysis::collective::together;
use sim_analysis::model::Model;
use sim_base::error::{Error, Result};
use sim_base::ids::{DeviceId, Part};
use sim_base::sort;
use sim_base::words::{counted, some_of};
use sim_fabric::cluster::Cluster;
use sim_scenario::key_path;
use sim_scenario::schema::{Kind, Scenario};
use sim_scenario::toml::text::Text;
use sim_scenario::toml::typed::check_unambiguous;
use sim_view::edit::Edit;
use std::collections::BTreeMap;
use std::sync::Arc;

#[derive(Debug)]
pub struct Edited {
    pub model: Model,
    /// The names of new parts.
    pub added: Vec<String>,
    /// Something that the user should hear of.
    pub notice: Option<String>,
}

/// An edit that would leave the scenario invalid is refused, and `model` stays as it was.
pub fn apply(model: &Model, edit: &Edit) -> Result<Edited> {
    let mut editor = Editor::new(model)?;
    editor.apply(edit).map_err(refusal::in_form_words)?;
    editor.drop_orphans_of(edit).map_err(refusal::in_form_words)?;
    let edited = editor.edited_model().map_err(refusal::in_form_words)?;
    if let Edit::Append { list, .. } = edit {
        check_new_entry(&edited, &as_path(list)).map_err(refusal::in_form_words)?;
    }
    if let Edit::Set { key, .. } = edit {
        jobs::check_changed_key(&edited, &as_path(key)).map_err(refusal::in_form_words)?;
    }
    if let Edit::Remove(_) | Edit::Fail(_) = edit
        && let Some(notice) = cut_off::notice(&model.cluster, &edited.cluster)
    {
        editor.notices.push(notice);
    }
    editor.notices.extend(racks::check_move(edit, model, &edited)?);
    let notice = if editor.notices.is_empty() { None } else { Some(editor.notices.join(" ")) };
    Ok(Edited { model: edited, added: editor.added, notice })
}

/// Refuses the last entry of a list if it could never run.
fn check_new_entry(model: &Model, list: &[&str]) -> Result<()> {
    if list == ["collectives", "together"]
        && let Some(new) = model.scenario().collectives.together.last()
    {
        return together::check_ranks(model, new);
    }
    jobs::check_new_entry(model, list)
}

/// Gives keys, whose parts are joined by dots, the values that were typed for them; an empty value clears its key.
///
/// Unlike a form's `Edit::Set`, it changes no other key and drops no edit, so what does not fit is refused. One
/// exception is a new `fabric.kind`, which replaces the old kind's keys with samples of its own, and clears with a
/// notice a routing or a placement that does not suit it. The other is a new `switch`, which clears the keys that it decides.
pub fn override_keys(model: &Model, settings: &[(String, String)]) -> Result<Model> {
    let mut editor = Editor::new(model)?;
    // The kind goes first, so that its samples do not overwrite the other settings.
    for (key, value) in settings {
        if key == "fabric.kind" {
            let kind: Kind = value.parse()?;
            if kind != model.scenario().fabric.kind {
                editor.switch_kind(kind);
            }
        }
    }
    for (key, value) in settings {
        let names = key_path::names(key);
        let path = as_path(&names);
        if let ["fabric", "switch"] | ["networks", _, "switch"] = path[..] {
            editor.make_way_for_switch(&path[..path.len() - 1], value);
        }
    }
    for (key, value) in settings {
        let names = key_path::names(key);
        let path = as_path(&names);
        editor.set_only(&path, value);
        // A form asks which is meant. Scripts rely on the list, so they are only told.
        if let Some(last_key) = path.last()
            && let Err(doubt) = check_unambiguous(last_key, value)
        {
            editor.notices.push(format!("`{key}` is read as a list of two, but {}.", doubt.message));
        }
    }
    editor.tell_of_kept_prices(&model.document.tree, settings);
    let mut overridden = editor.edited_model().map_err(without_position)?;
    Arc::make_mut(&mut overridden.document).scenario.notices.extend(editor.notices);
    Ok(overridden)
}

/// The lines of an edited text mean nothing to someone who did not type them.
fn without_position(error: Error) -> Error {
    Error::new(error.message)
}

fn as_path(keys: &[String]) -> Vec<&str> {
    keys.iter().map(String::as_str).collect()
}

/// One edit in progress. Only `text` changes: the scenario and the cluster are those from before the edit.
struct Editor<'a> {
    model: &'a Model,
    scenario: &'a Scenario,
    cluster: &'a Cluster,
    text: Text,
    /// The names of new parts.
    added: Vec<String>,
    /// What the user should hear of, in whole sentences.
    notices: Vec<String>,
    /// The last number given to a new name with each stem.
    last_numbers: BTreeMap<String, usize>,
}

impl<'a> Editor<'a> {
    fn new(model: &'a Model) -> Result<Self> {
        Ok(Self {
            model,
            scenario: model.scenario(),
            cluster: &model.cluster,
            text: Text::parse(&model.document.toml()?)?,
            added: Vec::new(),
            notices: Vec::new(),
            last_numbers: BTreeMap::new(),
        })
    }

    fn apply(&mut self, edit: &Edit) -> Result<()> {
        match edit {
            Edit::Set { key, value } => {
                if let Some(last_key) = key.last() {
                    check_unambiguous(last_key, value)?;
                }
                self.set(&as_path(key), value)?;
            }
            Edit::SetAll(settings) => self.set_all(settings)?,
            Edit::Append { list, entry } if *list == ["workload", "teams"] => self.add_team(entry)?,
            Edit::Append { list, entry } if *list == ["workload", "partitions"] => self.add_partition(entry),
            Edit::RemoveEntry { list, index } if *list == ["workload", "teams"] => self.remove_team(*index),
            Edit::Append { list, entry } => self.append(&as_path(list), entry),
            Edit::RemoveEntry { list, index } => self.text.retain(&as_path(list), |place| place != *index),
            Edit::Trace { name, log, columns } => self.set_job_log(name, log, columns)?,
            Edit::Add { piece, at } => self.add(*piece, *at),
            Edit::Paste { text, times } => self.paste(text, *times)?,
            Edit::Connect { sides: [first, second], wiring } => {
                let first = self.devices_named(first)?;
                let second = self.devices_named(second)?;
                self.connect(&first, &second, *wiring)?;
            }
            Edit::Tidy => self.tidy(),
            Edit::Fail(names) if self.are_inner(names) => self.fail_inner(names)?,
            Edit::Restore(names) if self.are_inner(names) => self.restore_inner(names)?,
            Edit::Change { parts, key, value } if self.are_inner(parts) => self.change_inner(parts, key, value)?,
            Edit::Remove(names) => self.remove(&self.parts_named(names)?)?,
            Edit::Fail(names) => self.fail(&self.parts_named(names)?),
            Edit::Restore(names) => self.restore(&self.parts_named(names)?),
            Edit::Move(positions) => self.move_devices(positions)?,
            Edit::Change { parts, key, value } if key == "name" => self.rename(&self.parts_named(parts)?, value)?,
            Edit::Change { parts, key, value } if racks::is_place_key(key) => {
                self.change_place(&self.parts_named(parts)?, key, value)?;
            }
            Edit::Change { parts, key, value } => self.change_parts(&self.parts_named(parts)?, key, value),
            Edit::MoveToRack { devices, rack, unit } => {
                self.move_to_rack(&self.devices_named(devices)?, rack, *unit)?
            }
            Edit::MoveRack { rack, row, position } => self.move_rack(rack, *row, *position)?,
        }
        Ok(())
    }

    /// Cleans up after an edit that may have taken parts away. It gives a notice where that may be a surprise.
    fn drop_orphans_of(&mut self, edit: &Edit) -> Result<()> {
        match edit {
            Edit::Set { key, .. } => {
                // A name that was just typed into the traffic's own fields is a mistake to be told of.
                let sets_traffic = key.first().is_some_and(|table| table == "traffic");
                let traffic_names = if sets_traffic { TrafficNames::Keep } else { TrafficNames::DropMissing };
                let dropped = orphans::drop_all(&mut self.text, traffic_names)?;
                if !dropped.is_empty() {
                    self.notices.push(notice_of_dropped(&dropped));
                }
            }
            Edit::SetAll(_) | Edit::Remove(_) => {
                orphans::drop_all(&mut self.text, TrafficNames::DropMissing)?;
            }
            _ => {}
        }
        Ok(())
    }

    fn edited_model(&self) -> Result<Model> {
        validation::open_after(self.model, &self.text.to_string())
    }

    /// Each part once, in the cluster's order.
    fn parts_named(&self, names: &[String]) -> Result<Vec<Part>> {
        let mut parts = Vec::new();
        for name in names {
            parts.extend(self.cluster.resolve(name)?);
        }
        sort::ascending(&mut parts);
        parts.dedup();
        Ok(parts)
    }

    fn devices_named(&self, names: &[String]) -> Result<Vec<DeviceId>> {
        let parts = self.parts_named(names)?;
        Ok(parts.into_iter().filter_map(Part::device).collect())
    }
}

fn notice_of_dropped(names: &[String]) -> String {
    let count = counted(names.len(), "edit");
    format!("Dropped {count} whose parts no longer exist: {}. Undo brings them back.", some_of(names))
}
