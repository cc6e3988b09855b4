//! The events that start a pipeline.

use serde_json::Map;

use crate::project::document::Value;
use crate::protect::settings::edit::{Edit, edits, entries, items};

/// The events on which a change is tested before or as it lands.
const GATING_EVENTS: &[&str] = &["push", "pull_request", "pull_request_target", "merge_group", "workflow_call"];
/// The key of GitLab's rules, without which every change starts the pipeline.
const GITLAB_RULES: &str = "workflow";

/// The edits to the triggers after which some change is no longer tested.
pub fn narrowed(before: &Value, after: &Value) -> Vec<Edit> {
    let [before, after] = [before, after].map(triggers);
    let narrows = |edit: &Edit| {
        let event = &edit.key[0];
        let is_new_event = before[event].is_null() && event != GITLAB_RULES;
        !is_new_event && narrows_event(edit, &after[event])
    };
    edits(&before, &after).into_iter().filter(narrows).map(|edit| edit.within("on")).collect()
}

/// `filters` are all that the event has after the edit.
fn narrows_event(edit: &Edit, filters: &Value) -> bool {
    match edit.name() {
        // With a filter for tags alone, no push to a branch counts.
        "tags" if edit.is_new() => filters["branches"].is_null(),
        "branches" | "tags" | "paths" | "types" => {
            let excludes = edit.gained().iter().any(|item| item.as_str().is_some_and(|glob| glob.starts_with('!')));
            let takes_all = edit.after.is_null() || items(&edit.after) == ["**"];
            !takes_all && (edit.is_new() || excludes || !edit.lost().is_empty())
        }
        "branches-ignore" | "tags-ignore" | "paths-ignore" => !edit.gained().into_iter().all(is_documentation),
        name => matches!(name, "trigger" | "rules"),
    }
}

/// The gating events, each with its filters, and with a `trigger` key that tells it from an absent one.
fn triggers(pipeline: &Value) -> Value {
    let on = &pipeline["on"];
    let mut events = Map::new();
    for &event in GATING_EVENTS {
        // `on` can be one event, a list or a table.
        if on.get(event).is_some() || items(on).contains(&event.into()) {
            let filters = entries(&on[event]).map(|(key, value)| (key.as_str(), value.clone()));
            events.insert(event.to_owned(), filters.chain([("trigger", true.into())]).collect());
        }
    }
    events.insert(GITLAB_RULES.to_owned(), pipeline[GITLAB_RULES].clone());
    events.into()
}

fn is_documentation(glob: &Value) -> bool {
    glob.as_str().is_some_and(|glob| {
        glob.starts_with("docs/") || [".md", ".rst", "LICENSE"].iter().any(|end| glob.ends_with(end))
    })
}
