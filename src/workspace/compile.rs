//! Builds the gate and the clients from a workspace. This file maps each client's key in the
//! workspace to that client's code, so a new client is added here.

use super::Workspace;
use crate::base::ClientKind;
#[cfg(feature = "claude-code")]
use crate::clients::claude_code::{ClaudeCode, Config};
use crate::clients::{ClientConfig, Clients, StoredFile};
use crate::gate::Gate;
use crate::gate::catalog::Catalog;
use crate::gate::identity::Directory;

/// In a build without this client, its section of the workspace is kept as plain JSON.
#[cfg(not(feature = "claude-code"))]
pub(super) type ClaudeCodeConfig = serde_json::Value;
#[cfg(feature = "claude-code")]
pub(super) type ClaudeCodeConfig = Config;

impl Workspace {
    pub fn gate(&self) -> Gate {
        Gate::new(&self.servers, self.directory(), &self.rules)
    }

    pub(super) fn directory(&self) -> Directory {
        Directory::new(&self.agents, &self.tokens, &self.scope_implies)
    }

    pub(crate) fn clients(&self, catalog: &Catalog) -> Clients {
        Clients {
            #[cfg(feature = "claude-code")]
            claude_code: (self.claude_code.as_ref())
                .map_or_else(ClaudeCode::default, ClaudeCode::new)
                .with_catalog(catalog),
        }
    }

    /// What the workspace stores about a client, if it has that client's key.
    pub fn config(&self, client: ClientKind) -> Option<&dyn ClientConfig> {
        match client {
            #[cfg(feature = "claude-code")]
            ClientKind::ClaudeCode => Some(self.claude_code.as_ref()?),
            #[cfg(not(feature = "claude-code"))]
            _ => None,
        }
    }

    /// Like [`Workspace::config`], but adds the client's key if it is missing. Returns `None` for a
    /// client that this build leaves out.
    pub(crate) fn config_mut(&mut self, client: ClientKind) -> Option<&mut dyn ClientConfig> {
        match client {
            #[cfg(feature = "claude-code")]
            ClientKind::ClaudeCode => Some(self.claude_code.get_or_insert_default()),
            #[cfg(not(feature = "claude-code"))]
            _ => None,
        }
    }

    /// The first client whose key the workspace has.
    pub(crate) fn configured_client(&self) -> Option<ClientKind> {
        ClientKind::ALL.into_iter().find(|&client| self.config(client).is_some())
    }

    /// The settings files of every client.
    pub fn settings_files(&self) -> Vec<StoredFile<'_>> {
        let configs = ClientKind::ALL.into_iter().filter_map(|client| self.config(client));
        configs.flat_map(ClientConfig::files).collect()
    }

    /// Prepares an edited workspace to be saved over `original`. Each client is started as it is
    /// there, whatever a command's flags said, and its settings are stored in the same form.
    #[cfg(feature = "claude-code")]
    pub fn stored_like(self, original: &Self) -> Self {
        let before = original.claude_code.clone().unwrap_or_default();
        let config = self.claude_code.map(|config| config.stored_like(&before));
        let claude_code = config.filter(|it| original.claude_code.is_some() || *it != before);
        Self { claude_code, ..self }
    }

    /// A workspace that holds Claude Code's settings and nothing else.
    pub fn of_client(config: ClaudeCodeConfig) -> Self {
        Self { claude_code: Some(config), ..Self::empty("") }
    }
}
