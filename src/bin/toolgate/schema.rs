//! `toolgate schema`: the JSON Schema of a workspace file, generated from the types that load it.

use schemars::generate::SchemaSettings;
use toolgate::base::json;
use toolgate::workspace::{VERSION, Workspace};

use crate::output::{Failure, Output, Status};

/// Print the JSON Schema of a workspace file, so that your editor can check the file
#[derive(clap::Args)]
#[command(after_help = r#"Examples:
  toolgate schema > workspace.schema.json

Then add "$schema": "./workspace.schema.json" to the workspace file."#)]
pub struct Args {}

pub fn run(output: &mut Output) -> Result<Status, Failure> {
    // Draft 7 is the newest that editors support in full.
    let mut schema = SchemaSettings::draft07().into_generator().into_root_schema_for::<Workspace>();
    if let Some(version) = schema.pointer_mut("/properties/version") {
        *version = serde_json::json!({"description": "The format's version.", "const": VERSION});
    }
    output.line(json::pretty(&schema))?;
    Ok(Status::Yes)
}
