//! Checks the WebFetch tool, whose rules match a host.

use url::Url;

use super::check::{Check, Stance};
use crate::clients::claude_code::client::SessionContext;
use crate::clients::claude_code::rules::domain;
use crate::clients::claude_code::{Cause, Matcher, lists};

impl SessionContext<'_> {
    pub(super) fn check_url(&self, url: &str) -> Check {
        let Ok(url) = Url::parse(url) else {
            return Check::new(Stance::Deny, Cause::InvalidInput("url"));
        };
        let host = url.host_str().unwrap_or("").trim_end_matches('.');
        let fits = |matcher: &Matcher| matches!(matcher, Matcher::Domain(pattern) if domain::matches(pattern, host));
        let lists = [&self.client.deny, &self.client.ask, &self.client.allow];
        let check = match lists.into_iter().find_map(|index| index.named("WebFetch", fits)) {
            Some(rule) => Check::by_rule(rule),
            None if is_trusted(&url) => Check::new(Stance::Approve, Cause::TrustedHost),
            None => Check::undecided(),
        };
        Check { subject: Some(host.to_owned()), ..check }
    }
}

fn is_trusted(url: &Url) -> bool {
    let host = url.host_str().unwrap_or("");
    let section = url.path().split('/').nth(1).unwrap_or("");
    // An encoded separator or dot could lead out of a trusted section.
    let path = url.path().to_ascii_lowercase();
    let stays = !["%2f", "%5c", "%2e", "%25"].iter().any(|escape| path.contains(escape));
    lists::TRUSTED_HOSTS.has(host)
        || (stays && lists::TRUSTED_HOSTS.has(&format!("{host}/{section}")))
}
