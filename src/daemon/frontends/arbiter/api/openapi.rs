//! Describes the operations in OpenAPI 3.1. `docs/openapi.json` is a copy of what this gives.

use axum::http::Method;
use schemars::generate::SchemaSettings;
use schemars::{JsonSchema, SchemaGenerator};
use serde_json::{Map, Value, json};

use super::operation::{Operation, Operations, SeenArguments};
use crate::daemon::frontends::arbiter::failure::Failure;

const IN_PATH: [(&str, &str); 3] = [
    ("board", "The board's number."),
    ("game", "A game's id, or a name such as 2.4, Open/2.4 or next.4."),
    ("file", "game.pgn, white.pdf, black.pdf or organizer.pdf."),
];

pub fn describe(operations: &Operations) -> Value {
    let settings =
        SchemaSettings::draft2020_12().with(|own| own.definitions_path = "/components/schemas".into());
    let (mut generator, mut paths) = (settings.into_generator(), json!({}));
    for operation in &operations.0 {
        paths[&operation.path][operation.method.as_str().to_lowercase()] =
            describe_one(operation, &mut generator);
    }
    let failure = json!({
        "description": "The request failed. Unless the error is Failed, nothing was done. The status is 401 without a sign-in.",
        "content": {"application/json": {"schema": generator.subschema_for::<Failure>()}},
    });
    json!({
        "openapi": "3.1.0",
        "info": {"title": "boardkeeper", "version": "1", "description": "The API of the arbiter's listener."},
        "security": [{"cookie": []}],
        "paths": paths,
        "components": {
            "securitySchemes": {"cookie": {
                "type": "apiKey",
                "in": "cookie",
                "name": "boardkeeper-8065",
                "description": "A sign-in link sets this cookie. Its name ends with the listener's port.",
            }},
            "responses": {"Failure": failure},
            "schemas": generator.take_definitions(true),
        },
    })
}

fn describe_one(operation: &Operation, generator: &mut SchemaGenerator) -> Value {
    let in_path = IN_PATH.iter().filter(|(name, _)| operation.path.contains(&format!("{{{name}}}")));
    let mut parameters: Vec<_> = in_path
        .map(|(name, text)| json!({"name": name, "in": "path", "required": true, "description": text, "schema": {"type": "string"}}))
        .collect();
    let (mut input, mut described) =
        ((operation.input)(generator).to_value(), json!({"summary": operation.summary}));
    if operation.method == Method::GET {
        let required = input["required"].as_array().cloned().unwrap_or_default();
        parameters.extend(properties(&input).into_iter().map(|(name, schema)| {
            json!({"name": name, "in": "query", "required": required.contains(&json!(name)), "schema": schema})
        }));
    } else {
        if operation.takes_what_was_seen() {
            for (name, schema) in properties(SeenArguments::json_schema(generator).as_value()) {
                input["properties"][name] = schema;
            }
        }
        described["requestBody"] =
            json!({"required": true, "content": {"application/json": {"schema": input}}});
    }
    if !parameters.is_empty() {
        described["parameters"] = parameters.into();
    }
    let done = match operation.output {
        Some(schema) => {
            json!({"description": "Done.", "content": {"application/json": {"schema": schema(generator)}}})
        }
        None => json!({"description": "A file.", "content": {"*/*": {}}}),
    };
    described["responses"] = json!({"200": done, "4XX": {"$ref": "#/components/responses/Failure"}});
    described
}

fn properties(schema: &Value) -> Map<String, Value> {
    schema["properties"].as_object().cloned().unwrap_or_default()
}
