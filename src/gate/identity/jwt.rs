//! Signs and verifies tokens as JWTs (HS256). A JWT only identifies a token in the workspace, and
//! that stored token determines what the caller may do.

use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD as BASE64;
use hmac::{Hmac, Mac};
use serde_json::{Value, json};
use sha2::Sha256;

use super::{Directory, Identity};
use crate::base::{Call, Caller, json, secrets};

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
    if let Some(issued) = token.issued_at {
        claims.as_object_mut()?.insert("iat".into(), issued.unix_seconds().into());
    }
    if let Some(expiry) = identity.expires_at() {
        claims.as_object_mut()?.insert("exp".into(), expiry.unix_seconds().into());
    }
    Some(claims)
}

/// The JWT of a token, or `None` for an agent that calls as itself.
pub fn sign(identity: &Identity, key: &SigningKey) -> Option<String> {
    let payload = claims(identity)?.to_string();
    let signed = format!("{}.{}", BASE64.encode(HEADER), BASE64.encode(payload));
    let signature = BASE64.encode(key.mac(&signed)?.finalize().into_bytes());
    Some(format!("{signed}.{signature}"))
}

/// The claims of a JWT, without verifying its signature.
pub fn decode(jwt: &str) -> Option<Value> {
    let payload = BASE64.decode(jwt.trim().split('.').nth(1)?).ok()?;
    json::parse(std::str::from_utf8(&payload).ok()?).ok()
}

/// The identity of a JWT's token, if the signature is valid and the claims match the stored token.
pub fn verify<'a>(jwt: &str, key: &SigningKey, directory: &'a Directory) -> Option<&'a Identity> {
    let (signed, signature) = jwt.trim().rsplit_once('.')?;
    key.mac(signed)?.verify_slice(&BASE64.decode(signature).ok()?).ok()?;
    let presented = decode(jwt)?;
    let identity = directory.find(Caller::Token(presented.get("jti")?.as_str()?))?;
    // Editing the workspace by hand can give this id to a different token, so compare all claims.
    (claims(identity)? == presented).then_some(identity)
}

/// A copy of a call whose `token` is safe to store or share. The input is not masked. A JWT
/// verifies only in the browser that signed it, so the token's id replaces the JWT. An unknown
/// token may be a real credential, and is masked.
pub(crate) fn with_token_id(call: &Call, identity: Option<&Identity>) -> Call {
    let id = identity.and_then(|it| it.hops.first()).map_or(secrets::MASK, |token| &token.id);
    Call { token: call.token.as_ref().map(|_| id.to_owned()), ..call.clone() }
}
