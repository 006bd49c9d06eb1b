//! Builds the gate and the clients from a workspace. This file maps each client's key in the
//! workspace to that client's code, so a new client is added here.

use super::Workspace;
use crate::base::{ClientKind, FileId, Problem};
use crate::clients::{ClientConfig, Clients, StoredFile};
#[cfg(feature = "clients")]
use crate::clients::{claude_code, codex, common::Setup, opencode};
use crate::gate::Gate;
use crate::gate::catalog::Catalog;
use crate::gate::identity::Directory;

#[cfg(feature = "clients")]
pub(super) use crate::clients::{
    claude_code::Config as ClaudeCodeConfig, codex::Config as CodexConfig,
    opencode::Config as OpencodeConfig,
};
/// In a build without clients, their sections of the workspace are kept as plain JSON.
#[cfg(not(feature = "clients"))]
pub(super) use serde_json::{
    Value as ClaudeCodeConfig, Value as CodexConfig, Value as OpencodeConfig,
};

/// Which clients a command or a page is about. This is never stored.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum ClientChoice {
    /// Goals and findings are about every client of the workspace, and a call goes to one of them.
    #[default]
    Default,
    One(ClientKind),
    /// A call with no caller goes to every client of the workspace.
    All,
}

impl Workspace {
    pub fn gate(&self) -> Gate {
        Gate::new(&self.servers, self.directory(), &self.rules)
    }

    pub(super) fn directory(&self) -> Directory {
        Directory::new(&self.agents, &self.tokens, &self.scope_implies)
    }

    pub(crate) fn clients(&self, catalog: &Catalog) -> Clients {
        // A client that nothing uses has no need of the catalog, which can be large.
        let is_used = |client| {
            self.config(client).is_some() || self.agents.iter().any(|it| it.client == Some(client))
        };
        let tools = |client| {
            if is_used(client) || self.choice == ClientChoice::One(client) {
                catalog.entries()
            } else {
                &[]
            }
        };
        Clients {
            #[cfg(feature = "clients")]
            claude_code: (self.claude_code.as_ref())
                .map_or_else(claude_code::ClaudeCode::default, claude_code::ClaudeCode::new)
                .with_catalog(catalog),
            #[cfg(feature = "clients")]
            codex: self
                .codex
                .as_ref()
                .unwrap_or(&codex::Config::default())
                .compile(tools(ClientKind::Codex)),
            #[cfg(feature = "clients")]
            opencode: self
                .opencode
                .as_ref()
                .unwrap_or(&opencode::Config::default())
                .compile(tools(ClientKind::Opencode)),
        }
    }

    /// What the workspace stores about a client, if it has that client's key.
    pub fn config(&self, client: ClientKind) -> Option<&dyn ClientConfig> {
        #[cfg(feature = "clients")]
        return Some(match client {
            ClientKind::ClaudeCode => self.claude_code.as_ref()?,
            ClientKind::Codex => self.codex.as_ref()?,
            ClientKind::Opencode => self.opencode.as_ref()?,
        });
        #[cfg(not(feature = "clients"))]
        None
    }

    /// Like [`Workspace::config`], but adds the client's key if it is missing. Returns `None` in a
    /// build without clients.
    pub fn config_mut(&mut self, client: ClientKind) -> Option<&mut dyn ClientConfig> {
        #[cfg(feature = "clients")]
        return Some(match client {
            ClientKind::ClaudeCode => self.claude_code.get_or_insert_default(),
            ClientKind::Codex => self.codex.get_or_insert_default(),
            ClientKind::Opencode => self.opencode.get_or_insert_default(),
        });
        #[cfg(not(feature = "clients"))]
        None
    }

    /// The project folder and the home folder that a client's section sets.
    pub(super) fn folders_of(&self, client: ClientKind) -> [Option<&str>; 2] {
        #[cfg(feature = "clients")]
        return match (self.setup(client), self.claude_code.as_ref()) {
            (Some(Setup { cwd, home, .. }), _) => [cwd.as_deref(), home.as_deref()],
            (_, Some(it)) if client == ClientKind::ClaudeCode => {
                [it.cwd.as_deref(), it.home.as_deref()]
            }
            _ => [None, None],
        };
        #[cfg(not(feature = "clients"))]
        ["cwd", "home"].map(|key| {
            let section = match client {
                ClientKind::ClaudeCode => &self.claude_code,
                ClientKind::Codex => &self.codex,
                ClientKind::Opencode => &self.opencode,
            };
            section.as_ref()?.get(key)?.as_str()
        })
    }

    pub fn remove_client(&mut self, client: ClientKind) {
        match client {
            ClientKind::ClaudeCode => self.claude_code = None,
            ClientKind::Codex => self.codex = None,
            ClientKind::Opencode => self.opencode = None,
        }
    }

    /// Moves a client's section from another workspace into this one.
    pub fn take_client(&mut self, client: ClientKind, other: &mut Self) {
        match client {
            ClientKind::ClaudeCode => self.claude_code = other.claude_code.take(),
            ClientKind::Codex => self.codex = other.codex.take(),
            ClientKind::Opencode => self.opencode = other.opencode.take(),
        }
    }

    /// Gives each client the project folder that it has in a newer version. Otherwise path rules would seem
    /// to change only because the older copy is stored somewhere else.
    pub fn move_to_project_of(&mut self, newer: &Self) {
        for client in self.configured_clients().into_iter().filter(|it| newer.config(*it).is_some())
        {
            if let Some([project, _]) = self.config_mut(client).map(|it| it.folders_mut()) {
                *project = newer.folders_of(client)[0].map(str::to_owned);
            }
        }
    }

    /// The section of a client that is stored as files by their path.
    #[cfg(feature = "clients")]
    pub fn setup(&self, client: ClientKind) -> Option<&Setup> {
        match client {
            ClientKind::ClaudeCode => None,
            ClientKind::Codex => Some(&self.codex.as_ref()?.setup),
            ClientKind::Opencode => Some(&self.opencode.as_ref()?.setup),
        }
    }

    /// Like [`Workspace::setup`], but adds the client's key if it is missing.
    #[cfg(feature = "clients")]
    pub fn setup_mut(&mut self, client: ClientKind) -> Option<&mut Setup> {
        match client {
            ClientKind::ClaudeCode => None,
            ClientKind::Codex => Some(&mut self.codex.get_or_insert_default().setup),
            ClientKind::Opencode => Some(&mut self.opencode.get_or_insert_default().setup),
        }
    }

    pub(super) fn validate_clients(&self) -> Result<(), Problem> {
        #[cfg(feature = "clients")]
        for client in ClientKind::ALL {
            self.setup(client).map_or(Ok(()), |setup| setup.validate(client))?;
        }
        Ok(())
    }

    /// The clients whose key the workspace has.
    pub fn configured_clients(&self) -> Vec<ClientKind> {
        let has_key = [self.claude_code.is_some(), self.codex.is_some(), self.opencode.is_some()];
        ClientKind::ALL
            .into_iter()
            .zip(has_key)
            .filter(|it| it.1 && cfg!(feature = "clients"))
            .map(|it| it.0)
            .collect()
    }

    /// The clients that goals are checked in: the chosen one, or else those that the workspace
    /// configures, or else those that its agents run in, or else Claude Code.
    pub fn chosen_clients(&self) -> Vec<ClientKind> {
        let chosen = if let ClientChoice::One(client) = self.choice {
            vec![client]
        } else {
            self.configured_clients()
        };
        let in_agents = ClientKind::ALL
            .into_iter()
            .filter(|&client| self.agents.iter().any(|it| it.client == Some(client)));
        let all = if chosen.is_empty() { in_agents.collect() } else { chosen };
        if all.is_empty() { vec![ClientKind::ClaudeCode] } else { all }
    }

    /// The client for a call that names no caller and no client.
    pub fn default_client(&self) -> Result<ClientKind, Problem> {
        match (self.choice, self.configured_clients().as_slice()) {
            (ClientChoice::One(client), _) | (_, &[client @ ClientKind::ClaudeCode, ..] | &[client]) => Ok(client),
            (_, []) => Err(Problem::new("the call has no agent or token, and the workspace has no client's settings that could decide it")
                .help("say which agent or token makes the call")),
            _ => Err(Problem::new("the call has no agent or token, and both Codex and opencode could decide it")
                .help("name one of them in the call's `client`, or with --client")),
        }
    }

    /// The settings files of every client.
    pub fn settings_files(&self) -> Vec<StoredFile<'_>> {
        // Through `config`, loading a workspace would link every method of every client.
        #[cfg(feature = "clients")]
        return (self.claude_code.iter().flat_map(ClientConfig::files))
            .chain(self.codex.iter().flat_map(ClientConfig::files))
            .chain(self.opencode.iter().flat_map(ClientConfig::files))
            .collect();
        #[cfg(not(feature = "clients"))]
        Vec::new()
    }

    /// The text of a settings file, if the workspace has that file.
    pub fn settings_text(&self, file: &FileId) -> Option<String> {
        let own = self.config(file.client)?.files().into_iter().find(|it| it.id == *file)?;
        Some(own.text.into_owned())
    }

    /// Sets the text of a settings file, or removes the file. A new file is meant to be read, so
    /// any trust that this takes is assumed.
    pub fn set_settings_text(&mut self, file: &FileId, text: Option<String>) {
        let is_new = self.settings_text(file).is_none();
        let Some(config) = self.config_mut(file.client) else { return };
        match text.map(|text| StoredFile { id: file.clone(), text: text.into(), json: None }) {
            Some(stored) if is_new => config.put_project_file(stored),
            Some(stored) => config.put_file(stored),
            None => config.remove_file(file),
        }
    }

    /// Prepares an edited workspace to be saved over `original`. Each client is started as it is
    /// there, whatever a command's flags said, and its settings are stored in the same form.
    #[cfg(feature = "clients")]
    pub fn stored_like(self, original: &Self) -> Self {
        let before = original.claude_code.clone().unwrap_or_default();
        let config = self.claude_code.map(|config| config.stored_like(&before));
        let claude_code = config.filter(|it| original.claude_code.is_some() || *it != before);
        let (choice, given_folders) = (original.choice, original.given_folders.clone());
        let mut stored = Self { claude_code, choice, given_folders, ..self };
        for client in ClientKind::ALL {
            let Some(files) = stored.setup(client).map(|it| it.files.clone()) else { continue };
            let setup = Setup { files, ..original.setup(client).cloned().unwrap_or_default() };
            match stored
                .setup_mut(client)
                .filter(|_| original.setup(client).is_some() || !setup.files.is_empty())
            {
                Some(own) => *own = setup,
                None => stored.remove_client(client),
            }
        }
        stored.anchor();
        stored
    }

    /// A workspace that holds Claude Code's settings and nothing else.
    pub fn of_client(config: ClaudeCodeConfig) -> Self {
        Self { claude_code: Some(config), ..Self::empty("") }
    }
}
