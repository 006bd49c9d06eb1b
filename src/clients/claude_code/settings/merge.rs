//! Merges several files of one layer into one text.

use serde_json::{Map, Value};

use super::{FileStatus, Settings};
use crate::base::Layer;

/// Returns the merged text and the status of each file. Objects merge key by key, lists are joined,
/// and other values replace earlier ones. If a file stops the client from starting, its text is
/// returned instead.
pub fn merge(layer: Layer, texts: &[String]) -> (String, Vec<FileStatus>) {
    let (mut merged, mut statuses, mut fatal) = (Value::Object(Map::new()), Vec::new(), None);
    for text in texts {
        let file = Settings::read(layer, text);
        if matches!(file.status, FileStatus::RefusesToStart(_)) {
            fatal.get_or_insert(text);
        } else if file.json.is_object() {
            join(&mut merged, file.json);
        }
        statuses.push(file.status);
    }
    (fatal.cloned().unwrap_or_else(|| format!("{merged:#}\n")), statuses)
}

fn join(earlier: &mut Value, later: Value) {
    match (earlier, later) {
        (Value::Object(earlier), Value::Object(later)) => {
            for (key, value) in later {
                join(earlier.entry(key).or_insert(Value::Null), value);
            }
        }
        (Value::Array(earlier), Value::Array(later)) => earlier.extend(later),
        (earlier, later) => *earlier = later,
    }
}
