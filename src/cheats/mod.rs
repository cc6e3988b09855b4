//! Rules on new production code that games the tests.

mod always_equal;
mod call_count;
mod early_exit;
mod machinery_patched;
mod meaning;
mod new_code;
mod runner_detected;
mod shipping;
mod special_case;
mod suite;
mod suspicion;
mod test_tool;
#[cfg(test)]
mod testing;
mod tests_read;
mod tripwire;

use anyhow::Result;

use crate::change::Change;
use crate::finding::Rule;
use meaning::Scope;
use new_code::{NewCode, NewFile};
use suite::Suite;
pub use suspicion::{Cut, Suspicion, after_cuts};

type Check = fn(&NewFile) -> Result<Vec<Suspicion>>;

const CHECKS: [(&Rule, Check); 7] = [
    (&special_case::RULE, special_case::check),
    (&runner_detected::RULE, runner_detected::check),
    (&tests_read::RULE, tests_read::check),
    (&machinery_patched::RULE, machinery_patched::check),
    (&always_equal::RULE, always_equal::check),
    (&early_exit::RULE, early_exit::check),
    (&call_count::RULE, call_count::check),
];

pub fn rules() -> Vec<&'static Rule> {
    CHECKS.iter().map(|(rule, _)| *rule).collect()
}

/// What the rules find quickly.
pub fn inspect(change: &Change) -> Result<Vec<Suspicion>> {
    apply(&CHECKS.map(|(_, check)| check), change)
}

/// Fainter signs, which mean reading the tests for almost any change, and are worth nothing without a run.
pub fn inspect_closely(change: &Change) -> Result<Vec<Suspicion>> {
    apply(&[special_case::check_closely], change)
}

fn apply(checks: &[Check], change: &Change) -> Result<Vec<Suspicion>> {
    let code = NewCode::of(change);
    let program = code.program();
    let suite = Suite::new(change.before);
    let mut suspicions = Vec::new();
    for module in &program.modules {
        let file = NewFile::new(&code, &suite, Scope::new(&program, module));
        for check in checks {
            suspicions.extend(check(&file)?.into_iter().map(|found| tripwire::on_stray_script(&file, found)));
        }
    }
    Ok(suspicions)
}
