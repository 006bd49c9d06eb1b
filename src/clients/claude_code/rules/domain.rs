//! The specifier of a WebFetch rule, such as `domain:*.example.com`.

use url::Host;

use crate::base::glob;

/// Returns the host pattern of a `domain:host` specifier, in lower case and punycode.
pub(crate) fn parse(specifier: &str) -> Option<String> {
    let written = specifier.strip_prefix("domain:")?;
    let host = if written.is_ascii() {
        written.to_lowercase()
    } else {
        Host::parse(written).ok()?.to_string()
    };
    let bare = !host.contains(['/', ' ']) && (host.starts_with('[') || !host.contains(':'));
    (bare && !host.is_empty()).then(|| host.trim_end_matches('.').to_owned())
}

/// Returns true if the pattern matches the host. A lone `*` matches every host, and a leading `*.`
/// matches one or more labels. Any other star stays within its label.
pub(crate) fn matches(pattern: &str, host: &str) -> bool {
    if !pattern.contains('*') {
        return pattern == host;
    }
    let below = pattern.strip_prefix("*.");
    let mut labels = host.rsplit('.');
    let mut wanted = below.unwrap_or(pattern).rsplit('.');
    let fits = wanted.all(|label| labels.next().is_some_and(|name| glob::matches(label, name)));
    pattern == "*" || (fits && labels.next().is_some() == below.is_some())
}

/// Returns true if `outer` is known to match every host that `inner` matches.
pub(crate) fn includes(outer: &str, inner: &str) -> bool {
    let parent = outer.strip_prefix('*').filter(|rest| rest.is_empty() || rest.starts_with('.'));
    outer == inner || parent.is_some_and(|parent| inner.ends_with(parent))
}
