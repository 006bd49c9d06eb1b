//! Tracks the earlier words of a shell command, which show where a later word is a secret. For
//! example, `-a` takes a password after `redis-cli`.

use std::collections::HashMap;
use std::sync::LazyLock;

use super::is_listed;
use super::name::Hint;
use crate::base::contains_word;

/// How a program or subcommand name affects the reading of the words after it.
#[derive(Clone, Copy)]
enum Effect {
    /// These options take a password, although their names do not say so.
    PasswordOptions(&'static str),
    /// The last operand is a password, if at least this many operands come before it.
    PasswordAfter(usize),
    /// A password comes straight after `-p`, with no space.
    JoinsPassword,
    /// The program takes `user:password`, as in `curl -u`.
    TakesAccount,
    /// The program handles credentials, so any of its operands may be one.
    AboutCredentials,
    /// The operands are prose, patterns or public data.
    AboutText,
    SetsValues,
    Sql,
    /// A nested command starts. In `sshpass -p secret ssh -p 22`, the second `-p` is a port.
    NewCommand,
}

const ABOUT_CREDENTIALS: &str = "login signin auth authenticate secret secrets token authtoken \
                                 credential credentials add-authtoken smbpasswd passwd chpasswd \
                                 sqlplus unseal unlock cmdkey net convertto-securestring";
const ABOUT_TEXT: &str = "grep rg ag git sed awk find ls cd cat base64 ssh-rsa ssh-ed25519";
const WORDS: [(&str, Effect); 22] = [
    (
        "login sshpass mongo mongosh mongodump mongorestore mongoexport",
        Effect::PasswordOptions("-p"),
    ),
    ("mongoimport cqlsh rabbitmqadmin cypher-shell useradd usermod", Effect::PasswordOptions("-p")),
    ("signtool unlock-keychain create-keychain", Effect::PasswordOptions("-p")),
    (
        "sqlcmd bcp isql mosquitto_pub mosquitto_sub ipmitool zip unzip",
        Effect::PasswordOptions("-P"),
    ),
    ("redis-cli valkey-cli keydb-cli redis-benchmark", Effect::PasswordOptions("-a")),
    ("ldapsearch ldapadd ldapmodify ldapdelete ldapwhoami", Effect::PasswordOptions("-w")),
    ("add-generic-password add-internet-password", Effect::PasswordOptions("-w")),
    ("ldappasswd slappasswd", Effect::PasswordOptions("-s -w")),
    ("ssh-keygen", Effect::PasswordOptions("-N -P")),
    ("enc", Effect::PasswordOptions("-k -K")),
    ("snmpwalk snmpget snmpset snmpbulkwalk", Effect::PasswordOptions("-c -A -X")),
    (
        "secret secrets secretsmanager keyvault securestring",
        Effect::PasswordOptions("--body --value --secret-string --data -b"),
    ),
    ("htpasswd mosquitto_passwd", Effect::PasswordAfter(2)),
    ("wpa_passphrase add_user change_password", Effect::PasswordAfter(1)),
    ("mysql mysqldump mysqladmin mysqlimport mysqlshow mysqlcheck", Effect::JoinsPassword),
    ("mariadb mariadb-dump mariadb-admin 7z 7za 7zz rar unrar sshpass", Effect::JoinsPassword),
    ("curl wget http https xh httpie lftp smbclient rpcclient", Effect::TakesAccount),
    (ABOUT_TEXT, Effect::AboutText),
    (ABOUT_CREDENTIALS, Effect::AboutCredentials),
    ("set setx setenv config configure machine connect", Effect::SetsValues),
    ("create alter identified", Effect::Sql),
    ("ssh scp", Effect::NewCommand),
];
/// Options that take `user:password`, or a user alone.
const ACCOUNT_OPTIONS: &str = "-u -U -a --user --username --proxy-user --auth --basic-auth --creds \
                               --src-creds --dest-creds --credentials";

/// A secret-looking value is masked within this many words of a name such as `password`.
const NEARBY: usize = 6;

static EFFECTS: LazyLock<HashMap<&str, Vec<Effect>>> = LazyLock::new(|| {
    let mut effects: HashMap<&str, Vec<Effect>> = HashMap::new();
    for (words, effect) in WORDS {
        for word in words.split_ascii_whitespace() {
            effects.entry(word).or_default().push(effect);
        }
    }
    effects
});

/// The combined effects of the words of one command so far.
#[derive(Default)]
pub(super) struct CommandContext {
    password_options: Vec<&'static str>,
    joins_password: bool,
    is_web_client: bool,
    names_user: bool,
    pub is_about_text: bool,
    /// How many more operands come before a password.
    operands_before_password: Option<usize>,
    /// Any later word that looks like a credential is treated as one.
    pub is_about_credentials: bool,
    /// The command is like `config set name value`, where a space separates name and value.
    pub sets_values: bool,
    pub is_sql: bool,
    words_since_name: Option<usize>,
}

/// How an option's value holds a credential.
pub(super) enum OptionValue {
    Value(Hint),
    /// `user:password`.
    Account(Hint),
}

impl CommandContext {
    /// Records the next word. `is_folder` means that a `/` follows, so the word is only the start
    /// of an operand.
    pub(super) fn note(&mut self, word: &str, is_folder: bool) {
        self.words_since_name = self.words_since_name.map(|it| it + 1).filter(|it| *it < NEARBY);
        if Hint::of(word) >= Hint::Token || is_listed("login community setuser", word) {
            self.words_since_name = Some(0);
        }
        if word.starts_with('-') || is_folder {
            self.names_user |= is_listed("-u -D --user --username", word);
            return;
        }
        self.operands_before_password =
            self.operands_before_password.map(|it| it.saturating_sub(1));
        for effect in EFFECTS.get(word.to_ascii_lowercase().as_str()).into_iter().flatten() {
            match *effect {
                Effect::PasswordOptions(options) if self.password_options.contains(&options) => {}
                Effect::PasswordOptions(options) => self.password_options.push(options),
                Effect::PasswordAfter(count) => {
                    _ = self.operands_before_password.get_or_insert(count)
                }
                Effect::JoinsPassword => self.joins_password = true,
                Effect::TakesAccount => self.is_web_client = true,
                Effect::AboutText => self.is_about_text = true,
                Effect::AboutCredentials => self.is_about_credentials |= !self.is_about_text,
                Effect::SetsValues => self.sets_values = true,
                Effect::Sql => self.is_sql = true,
                Effect::NewCommand => *self = Self::default(),
            }
        }
        self.sets_values |= word == "ENV";
    }

    /// Whether a word such as `password` appeared in the last [`NEARBY`] words.
    pub(super) fn is_near_name(&self) -> bool {
        self.words_since_name.is_some() && !self.is_about_text
    }

    pub(super) fn forget_name(&mut self) {
        self.words_since_name = None;
    }

    /// Whether the next operand is a password, provided that it is the command's last.
    pub(super) fn ends_in_password(&self) -> bool {
        self.operands_before_password == Some(0) && !self.is_about_text
    }

    /// Whether this word is `-p` with a password joined to it.
    pub(super) fn is_joined_password(&self, word: &str) -> bool {
        self.joins_password && word.starts_with("-p")
    }

    /// The kind of credential that an option takes in this command, if any.
    pub(super) fn takes(&self, option: &str) -> Option<OptionValue> {
        let is_in = |options: &&str| contains_word(options, option);
        if self.password_options.iter().any(is_in) {
            // Options such as `--value` and `-b` pass a value to a secret store. That value may be
            // ordinary text, so they get the weaker hint `Key`, which leaves short words unmasked.
            let is_stored = option.starts_with("--") || option == "-b";
            return Some(OptionValue::Value(if is_stored { Hint::Key } else { Hint::Password }));
        }
        // Short options can be bundled, as in `-fsSu`.
        let is_bundle = self.is_web_client && !option.starts_with("--") && option.ends_with('u');
        match option {
            _ if is_bundle => Some(OptionValue::Account(Hint::Password)),
            "-b" if self.is_web_client => Some(OptionValue::Value(Hint::Cookies)),
            "-p" | "-P" | "-w" | "-W" if self.names_user => Some(OptionValue::Value(Hint::Token)),
            _ if !is_in(&ACCOUNT_OPTIONS) => None,
            _ if self.is_web_client => Some(OptionValue::Account(Hint::Password)),
            _ => Some(OptionValue::Account(Hint::Token)),
        }
    }
}

/// How strongly a command suggests that its standard input is a credential.
pub(super) fn hint_of_input(command: &str) -> Hint {
    let words = || command.split(|c: char| c.is_whitespace() || "\"')/".contains(c));
    let reads_password = |word: &str| {
        is_listed("chpasswd kinit cryptsetup --stdin --passphrase-fd --with-token", word)
            || word.ends_with("-stdin") && Hint::of(word.trim_end_matches("-stdin")) >= Hint::Token
            || word == "-S" && command.contains("sudo")
    };
    let names_credential =
        |word| is_listed(ABOUT_CREDENTIALS, word) || Hint::of(word) >= Hint::Token;
    match () {
        () if words().any(reads_password) => Hint::Password,
        () if words().any(|word| is_listed(ABOUT_TEXT, word)) => Hint::None,
        () if words().any(names_credential) => Hint::Token,
        () => Hint::None,
    }
}
