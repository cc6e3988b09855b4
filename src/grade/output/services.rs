//! The result files of Gradescope and Classroom 50. Students read both, so they hold what feedback does.

use anyhow::{Context, Result};
use serde_json::{Map, Value, json};

use super::feedback;
use super::outputs::Outputs;
use crate::grade::marks::{Item, rounded};
use crate::grade::record::Record;

pub fn write(outputs: &Outputs, record: &Record) -> Result<()> {
    if let Some(path) = &outputs.gradescope {
        crate::store::write(path, &serde_json::to_vec_pretty(&gradescope(record))?)?;
    }
    if let Some(path) = &outputs.classroom50 {
        crate::store::write(path, &serde_json::to_vec_pretty(&classroom50(record)?)?)?;
    }
    Ok(())
}

/// Each visible test with why it failed, then the held-back ones as one.
fn tests(record: &Record) -> impl Iterator<Item = (Item, String)> {
    let held = feedback::heldback(record).map(|held| (held.clone(), feedback::heldback_words(&held)));
    feedback::visible(record).map(|(item, failures)| (item.clone(), failures)).chain(held)
}

fn gradescope(record: &Record) -> Value {
    let test = |(item, output): (Item, String)| {
        json!({
            "name": item.name,
            "score": rounded(item.earned),
            "max_score": rounded(item.out_of),
            "status": if item.is_passed() { "passed" } else { "failed" },
            "output": output,
        })
    };
    json!({
        "score": record.mark.unwrap_or(0.0),
        "output": feedback::remarks(record).join("\n\n"),
        // The default format renders HTML.
        "output_format": "text",
        "test_output_format": "text",
        "test_name_format": "text",
        // The table on stdout holds the verdict, which is for the teacher.
        "stdout_visibility": "hidden",
        "extra_data": { "verdict": record.judgement.verdict, "review": record.flag() },
        "tests": tests(record).map(test).collect::<Vec<_>>(),
    })
}

/// The fields that say whose submission this is, from the variables that Classroom 50's runner sets.
pub fn classroom50_context() -> Result<Map<String, Value>> {
    let fields = [
        ("classroom", "CLASSROOM"),
        ("assignment", "ASSIGNMENT"),
        ("assignment_type", "ASSIGNMENT_TYPE"),
        ("owner", "OWNER"),
        ("submission", "SUBMISSION_TAG"),
        ("commit", "COMMIT_URL"),
        ("release", "RELEASE_URL"),
        ("review", "REVIEW_URL"),
    ];
    let read = |(field, variable): (&str, &str)| {
        let unset =
            || format!("--classroom50 needs {variable}, which Classroom 50's runner sets; run it as an autograder");
        Ok((field.to_owned(), std::env::var(variable).ok().with_context(unset)?.into()))
    };
    fields.into_iter().map(read).collect()
}

fn classroom50(record: &Record) -> Result<Value> {
    let whole = |mark: f64| mark.round() as u64;
    let test = |(item, output): (Item, String)| {
        let (score, most) = (whole(item.earned), whole(item.out_of));
        json!({ "test-name": item.name, "passed": item.is_passed(), "score": score, "max-score": most, "output": output })
    };
    let mut tests: Vec<Value> = tests(record).map(test).collect();
    let remarks = feedback::remarks(record).join("\n\n");
    if !remarks.is_empty() {
        let passed = record.error.is_none();
        tests.push(json!({ "test-name": "Remarks", "passed": passed, "score": 0, "max-score": 0, "output": remarks }));
    }
    let mut result = Value::Object(classroom50_context()?);
    result["schema"] = "classroom50/result/v1".into();
    result["datetime"] = jiff::Timestamp::now().strftime("%Y-%m-%dT%H:%M:%SZ").to_string().into();
    result["score"] = whole(record.mark.unwrap_or(0.0).min(record.score.out_of)).into();
    result["max-score"] = whole(record.score.out_of).into();
    result["tests"] = tests.into();
    Ok(result)
}
