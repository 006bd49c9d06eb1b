//! The `host` operator: which host does a URL name?

use std::str::FromStr;

use url::Url;

use super::Unreadable;
use crate::base::Problem;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Host {
    written: String,
    name: String,
}

impl Host {
    pub fn as_str(&self) -> &str {
        &self.written
    }

    /// The host name in lower-case ASCII, without `*.` or a final dot.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Whether this matches the subdomains of [`Self::name`] instead of the name itself.
    pub(crate) fn is_wildcard(&self) -> bool {
        self.written.starts_with("*.")
    }

    pub(crate) fn covers_url(&self, url: &str) -> Result<bool, Unreadable> {
        let host = host_of(url)?;
        Ok(match host.strip_suffix(&self.name) {
            Some(labels) if self.is_wildcard() => labels.len() > 1 && labels.ends_with('.'),
            Some(labels) => labels.is_empty(),
            None => false,
        })
    }
}

/// The normalised host of a web URL. Fails for URLs that parsers are known to disagree on.
pub(crate) fn host_of(url: &str) -> Result<String, Unreadable> {
    let (scheme, rest) = url.split_once("://").ok_or(Unreadable::NotAWebUrl)?;
    if !scheme.eq_ignore_ascii_case("http") && !scheme.eq_ignore_ascii_case("https") {
        return Err(Unreadable::NotAWebUrl);
    }
    let authority = rest.trim_start_matches('/').split(['/', '?', '#']).next().unwrap_or_default();
    if authority.contains('@') || url.contains(|c: char| c == '\\' || c == ' ' || c.is_control()) {
        return Err(Unreadable::DisguisedUrl);
    }
    match Url::parse(url).map_err(|_| Unreadable::NotAWebUrl)?.host() {
        Some(url::Host::Ipv6(_)) => Err(Unreadable::Ipv6Host),
        Some(host) => Ok(without_final_dot(host.to_string())),
        None => Err(Unreadable::NotAWebUrl),
    }
}

fn without_final_dot(mut name: String) -> String {
    if name.ends_with('.') {
        name.pop();
    }
    name
}

impl FromStr for Host {
    type Err = Problem;

    fn from_str(written: &str) -> Result<Self, Problem> {
        let bad = || {
            Problem::new(format!("`{written}` is not a host name")).help(
                "write a name such as example.com or *.example.com, without a scheme, port or path",
            )
        };
        let below = written.strip_prefix("*.");
        let name = match url::Host::parse(below.unwrap_or(written)).map_err(|_| bad())? {
            url::Host::Domain(name) => without_final_dot(name),
            url::Host::Ipv4(address) if below.is_none() => address.to_string(),
            _ => return Err(bad()),
        };
        if name.contains(['*', ',']) || name.split('.').any(str::is_empty) {
            return Err(bad());
        }
        Ok(Self { written: written.to_owned(), name })
    }
}
