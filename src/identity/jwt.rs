//! A token as a signed JWT (HS256). The JWT only presents the issuer's record: it grants nothing.

use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD as BASE64;
use hmac::{Hmac, Mac};
use serde_json::{Value, json};
use sha2::Sha256;

use super::{Directory, Identity};
use crate::call::Caller;

const HEADER: &str = r#"{"alg":"HS256","typ":"JWT"}"#;

/// The issuer's secret. It is stored apart from the workspace, and never exported.
#[derive(Clone, PartialEq, Eq)]
pub struct SigningKey(pub [u8; 32]);

impl SigningKey {
    pub fn from_text(text: &str) -> Option<Self> {
        Some(Self(BASE64.decode(text).ok()?.try_into().ok()?))
    }

    pub fn to_text(&self) -> String {
        BASE64.encode(self.0)
    }

    fn mac(&self, signed: &str) -> Option<Hmac<Sha256>> {
        Some(Hmac::<Sha256>::new_from_slice(&self.0).ok()?.chain_update(signed))
    }
}

/// The claims of RFC 8693: `sub` is the root, and the outermost `act` is the holder.
pub fn claims(identity: &Identity) -> Option<Value> {
    let token = identity.hops.first()?;
    let actors = identity.hops.iter().rev().fold(None, |earlier: Option<Value>, hop| {
        Some(match earlier {
            Some(earlier) => json!({"sub": hop.to, "act": earlier}),
            None => json!({"sub": hop.to}),
        })
    });
    let mut claims = json!({
        "iss": "toolgate",
        "jti": token.id,
        "sub": identity.root.id,
        "act": actors,
        "scope": token.scopes.join(" "),
    });
    if let Some(expiry) = identity.expires_at() {
        claims.as_object_mut()?.insert("exp".into(), expiry.unix_seconds().into());
    }
    Some(claims)
}

/// The JWT of a token; an agent calling as itself has none.
pub fn sign(identity: &Identity, key: &SigningKey) -> Option<String> {
    let payload = claims(identity)?.to_string();
    let signed = format!("{}.{}", BASE64.encode(HEADER), BASE64.encode(payload));
    let signature = BASE64.encode(key.mac(&signed)?.finalize().into_bytes());
    Some(format!("{signed}.{signature}"))
}

/// What a JWT claims, whoever signed it.
pub fn decode(jwt: &str) -> Option<Value> {
    let payload = BASE64.decode(jwt.trim().split('.').nth(1)?).ok()?;
    crate::json::parse(std::str::from_utf8(&payload).ok()?).ok()
}

/// The token that an untampered JWT presents.
pub fn verify<'a>(jwt: &str, key: &SigningKey, directory: &'a Directory) -> Option<&'a Identity> {
    let (signed, signature) = jwt.trim().rsplit_once('.')?;
    key.mac(signed)?.verify_slice(&BASE64.decode(signature).ok()?).ok()?;
    let presented = decode(jwt)?;
    let identity = directory.find(Caller::Token(presented.get("jti")?.as_str()?))?;
    // An id can be used again after a delete, and the old JWT must not present the new token.
    (claims(identity)? == presented).then_some(identity)
}
