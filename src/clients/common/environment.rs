//! Everything that a client finds when it starts: its files, its folders and its MCP tools.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Arc;

use serde_json::{Map, Value};

use super::{ClientType, Setup};
use crate::base::{FileId, Layer, Source};
use crate::clients::paths::{Folders, below};
use crate::findings::Location;
use crate::gate::catalog::{Entry, full_name};

pub(crate) struct Environment {
    pub client: &'static dyn ClientType,
    pub setup: Setup,
    pub folders: Folders,
    /// In the order of their absolute paths.
    pub files: Vec<File>,
    /// Each tool is listed under its full name, and under the names that its server has.
    pub tools: Arc<BTreeMap<String, McpTool>>,
}

pub(crate) struct File {
    pub id: FileId,
    /// The absolute path.
    pub path: String,
    pub text: String,
    line_starts: Vec<usize>,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct McpTool {
    pub server: String,
    pub name: String,
    pub annotations: Value,
}

impl Environment {
    pub(super) fn new(client: &'static dyn ClientType, setup: Setup, catalog: &[Entry]) -> Self {
        let listed = setup.mcp.iter().flat_map(|(server, tools)| {
            tools.iter().filter_map(move |tool| Some((server, tool.get("name")?.as_str()?, tool)))
        });
        let catalog = catalog.iter().map(|it| (&it.server, it.tool.name.as_str(), &it.tool.other));
        let named =
            listed.chain(catalog).flat_map(|(server, name, definition): (_, _, &Map<_, _>)| {
                let annotations = definition.get("annotations").cloned().unwrap_or_default();
                let tool =
                    McpTool { server: String::clone(server), name: name.to_owned(), annotations };
                [(full_name(server, name), tool.clone()), (tool.call_name(), tool)]
            });
        let mut tools = BTreeMap::from_iter(named.clone());
        // Two tools can share a full name, and then each is still found by its own names.
        tools.extend(named.filter(|(name, tool)| *name == tool.call_name()));
        Self::with_tools(client, setup, Arc::new(tools))
    }

    pub(super) fn with_tools(
        client: &'static dyn ClientType,
        setup: Setup,
        tools: Arc<BTreeMap<String, McpTool>>,
    ) -> Self {
        let folders = setup.folders();
        let by_path =
            BTreeMap::from_iter(setup.files.iter().map(|file| (folders.resolve(file.0), file)));
        let file = |(path, (name, text)): (String, (&String, &String))| {
            File::new(client.file_id(name, &folders), path, text.clone())
        };
        let files = by_path.into_iter().map(file).collect();
        Self { client, setup, folders, files, tools }
    }

    /// The file at a path, which may be relative to the project or start with `~`.
    pub(crate) fn file(&self, path: &str) -> Option<&File> {
        let path = self.folders.resolve(path);
        self.files.get(self.files.binary_search_by(|it| it.path.cmp(&path)).ok()?)
    }

    /// The id that a file at this path has, or would have.
    pub(crate) fn id_of(&self, path: &str) -> FileId {
        self.file(path).map_or_else(|| self.client.file_id(path, &self.folders), |it| it.id.clone())
    }

    /// The files below a folder, each with its path from there.
    pub(crate) fn files_in(&self, folder: &str) -> impl Iterator<Item = (&str, &File)> + use<'_> {
        let folder = self.folders.resolve(folder);
        self.files.iter().filter_map(move |file| Some((below(&folder, &file.path)?, file)))
    }

    /// The tool that `mcp__server__tool` names. One that is not listed has no annotations.
    pub(crate) fn mcp_tool(&self, name: &str) -> Option<McpTool> {
        self.tools.get(name).cloned().or_else(|| {
            let (server, name) = name.strip_prefix("mcp__")?.split_once("__")?;
            Some(McpTool {
                server: server.to_owned(),
                name: name.to_owned(),
                annotations: Value::Null,
            })
        })
    }

    /// Each listed tool once.
    pub(crate) fn mcp_tools(&self) -> impl Iterator<Item = &McpTool> {
        self.tools.iter().filter(|(name, tool)| **name == tool.call_name()).map(|it| it.1)
    }
}

impl McpTool {
    pub(crate) fn call_name(&self) -> String {
        format!("mcp__{}__{}", self.server, self.name)
    }
}

impl File {
    fn new(id: FileId, path: String, text: String) -> Self {
        let line_starts =
            [0].into_iter().chain(text.match_indices('\n').map(|it| it.0 + 1)).collect();
        Self { id, path, text, line_starts }
    }

    pub(crate) fn with_text(&self, text: String) -> Self {
        Self::new(self.id.clone(), self.path.clone(), text)
    }

    pub(crate) fn line(&self, offset: usize) -> usize {
        self.line_starts.partition_point(|start| *start <= offset)
    }

    pub(crate) fn source(&self, span: Range<usize>) -> Source {
        Source { file: self.id.clone(), line: self.line(span.start), span }
    }

    pub(crate) fn location(&self, offset: usize) -> Location {
        self.source(offset..offset).into()
    }
}

impl dyn ClientType {
    pub(crate) fn file_id(&self, name: &str, folders: &Folders) -> FileId {
        let path = folders.resolve(name);
        let is_in = |folder: &str| below(folder, &path).is_some();
        let layer = match is_in(&folders.cwd) {
            _ if name.starts_with("~/") => Layer::User,
            false if is_in("/etc") => Layer::Managed,
            false if is_in(&folders.home) => Layer::User,
            _ => Layer::Project,
        };
        FileId { client: self.kind(), layer, name: name.to_owned().into() }
    }
}
