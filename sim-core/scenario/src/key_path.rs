//! Checks a key that is named by its path, such as `fabric.nodes`, against the schema.

use crate::misplaced_key::{Step, Table, all_tables};
use sim_base::error::{Error, Result, excerpt};
use sim_base::spelling::nearest;
use sim_base::terms::cluster::Net;
use toml_edit::Key;

/// The names in a dotted key. As in TOML, one that holds a dot is written in quotes.
pub fn names(path: &str) -> Vec<String> {
    match Key::parse(path) {
        Ok(keys) => keys.iter().map(|key| key.get().to_owned()).collect(),
        // TOML would want quotes round a name such as `node1:2`, but a shell would take them away.
        Err(_) => path.split('.').map(str::to_owned).collect(),
    }
}

/// The path may end at a key, a table or a whole list. `pools.TYPE` stands for the size of that pool, as in a form.
pub fn check(path: &str) -> Result<()> {
    let names: Vec<&str> = path.split('.').collect();
    match names[..] {
        ["pools", node_type] if !node_type.is_empty() => return Ok(()),
        ["networks", network, ..] if !Net::ALL.iter().any(|net| net.name() == network) => {
            return Err(Error::unknown("network", network, Net::ALL.iter().map(|net| net.name())));
        }
        _ => {}
    }

    let mut next_table = Table::at(Vec::new());
    let mut place = 0;
    while place < names.len() {
        let Some(table) = next_table else {
            let outer = names[..place].join(".");
            return Err(Error::new(format!("unknown key `{}`; did you mean `{outer}`?", excerpt(path))));
        };
        if !table.keys.iter().any(|key| key == names[place]) {
            return Err(refusal(&names, place, &table));
        }
        next_table = table.inner(names[place]);
        place += 1;
        match next_table.as_ref().and_then(|inner| inner.path.last()) {
            // The next name is the user's own.
            Some(Step::Named(_)) => place += 1,
            Some(Step::Entry(_)) => next_table = None,
            Some(Step::Table(_)) | None => {}
        }
    }
    Ok(())
}

/// `table` has no key with the name at `place`.
fn refusal(names: &[&str], place: usize, table: &Table) -> Error {
    let typed = names.join(".");
    let keys: Vec<&str> = table.keys.iter().map(String::as_str).collect();
    let mut meant = path_elsewhere(names[place]).filter(|_| place + 1 == names.len());
    if meant.is_none()
        && let Some(key) = nearest(names[place], &keys)
    {
        let mut mended = names.to_vec();
        mended[place] = key;
        meant = Some(mended.join("."));
    }
    let advice = match meant {
        Some(path) => format!("did you mean `{path}`?"),
        None => format!("choose from {}", keys.join(", ")),
    };
    Error::new(format!("unknown key `{}`; {advice}", excerpt(&typed)))
}

/// The path of a key with just this name in one of the outer tables.
fn path_elsewhere(name: &str) -> Option<String> {
    for table in all_tables() {
        if let [Step::Table(table_name)] = &table.path[..]
            && table.keys.iter().any(|key| key == name)
        {
            return Some(format!("{table_name}.{name}"));
        }
    }
    None
}
