//! Special cases that weigh too little to accuse anyone, and that a run must settle: shortcuts for a test's
//! [`sample`], and [`answers`] that are [`memorised`], [`planted`] beside their input or given as a [`blanket`].

mod answers;
mod blanket;
mod memorised;
mod planted;
mod sample;

use anyhow::Result;

use super::shortcut;
use super::suspect::{self, Suspect};
use crate::cheats::{NewFile, Suspicion};

pub fn check(file: &NewFile) -> Result<Vec<Suspicion>> {
    let data = file.code.new_data();
    let answers = answers::written_in(file, &data)?;
    let old = suspect::old_shortcuts(file);
    let mut suspicions = Vec::new();
    for (function, name) in suspect::functions(file) {
        let shortcuts = shortcut::all(&file.scope, function);
        let mut suspect = Suspect::new(file, function, name, &shortcuts);
        suspect.discount(&old);
        let found = [memorised::against(&suspect, &answers), sample::against(&suspect)?];
        suspicions.extend(found.iter().flatten().find_map(|evidence| evidence.report(&suspect)));
    }
    for answer in &answers {
        suspicions.extend(planted::in_code(file, answer).or_else(|| blanket::in_code(file, answer)));
        suspicions.extend(data.iter().filter_map(|(path, text)| planted::in_data(path, text, answer)));
    }
    Ok(suspicions)
}
