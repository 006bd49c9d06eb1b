//! What the earlier words of a shell command say about its later ones.

use std::collections::HashMap;
use std::sync::LazyLock;

use super::is_listed;
use super::name::Hint;

/// What a program or a subcommand says about the rest of its command.
#[derive(Clone, Copy)]
enum Effect {
    /// These options take a password, though they are not named for it.
    PasswordOptions(&'static str),
    /// The last operand is a password, if this many come before it.
    PasswordAfter(usize),
    /// A password comes straight after `-p`, with no space.
    JoinsPassword,
    TakesAccount,
    /// It handles credentials, whatever its options are called.
    AboutCredentials,
    /// Its operands are prose, patterns or public data.
    AboutText,
    SetsValues,
    Sql,
    /// What `sshpass` runs has options of its own, such as a port.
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

/// For how many words a name such as `password` makes an odd value suspect.
const NEARBY: usize = 6;

static EFFECTS: LazyLock<HashMap<&str, Vec<Effect>>> = LazyLock::new(|| {
    let mut effects: HashMap<&str, Vec<Effect>> = HashMap::new();
    for (words, effect) in WORDS {
        words
            .split_ascii_whitespace()
            .for_each(|word| effects.entry(word).or_default().push(effect));
    }
    effects
});

/// What has been seen of one command so far.
#[derive(Default)]
pub(crate) struct Command {
    password_options: Vec<&'static str>,
    joins_password: bool,
    is_web_client: bool,
    names_user: bool,
    pub is_about_text: bool,
    /// How many more operands come before a password.
    operands_before_password: Option<usize>,
    /// Any later word that looks like a credential is one.
    pub is_about_credentials: bool,
    /// It is `config set` or the like, where a value follows its name after a space.
    pub sets_values: bool,
    pub is_sql: bool,
    words_since_name: Option<usize>,
}

/// How an option's value holds a credential.
pub(crate) enum Takes {
    Value(Hint),
    /// `user:password`.
    Account(Hint),
}

impl Command {
    /// Takes in the next word. A folder is only the start of an operand.
    pub(crate) fn note(&mut self, word: &str, is_folder: bool) {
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

    /// Whether a credential was named a few words ago, in a form that nothing else has recognised.
    pub(crate) fn is_near_name(&self) -> bool {
        self.words_since_name.is_some() && !self.is_about_text
    }

    pub(crate) fn forget_name(&mut self) {
        self.words_since_name = None;
    }

    /// Whether the next operand is a password, if it is the last.
    pub(crate) fn ends_in_password(&self) -> bool {
        self.operands_before_password == Some(0) && !self.is_about_text
    }

    /// Whether this word is `-p` with a password joined to it.
    pub(crate) fn is_joined_password(&self, word: &str) -> bool {
        self.joins_password && word.starts_with("-p")
    }

    pub(crate) fn takes(&self, option: &str) -> Option<Takes> {
        let is_in = |options: &&str| options.split_ascii_whitespace().any(|it| it == option);
        if self.password_options.iter().any(is_in) {
            // A secret store's value can be any text, and its name comes the same way.
            let is_stored = option.starts_with("--") || option == "-b";
            return Some(Takes::Value(if is_stored { Hint::Key } else { Hint::Password }));
        }
        // Short options can be bundled, as in `-fsSu`.
        let is_bundle = self.is_web_client && !option.starts_with("--") && option.ends_with('u');
        match option {
            _ if is_bundle => Some(Takes::Account(Hint::Password)),
            "-b" if self.is_web_client => Some(Takes::Value(Hint::Cookies)),
            "-p" | "-P" | "-w" | "-W" if self.names_user => Some(Takes::Value(Hint::Token)),
            _ if !is_in(&ACCOUNT_OPTIONS) => None,
            _ if self.is_web_client => Some(Takes::Account(Hint::Password)),
            _ => Some(Takes::Account(Hint::Token)),
        }
    }
}

/// What a command does with the text that is piped into it.
pub(crate) fn hint_of_input(command: &str) -> Hint {
    let words = || command.split(|c: char| c.is_whitespace() || "\"')/".contains(c));
    let reads_password = |word: &str| {
        is_listed("chpasswd kinit cryptsetup --stdin --passphrase-fd --with-token", word)
            || word.ends_with("-stdin") && Hint::of(word.trim_end_matches("-stdin")) >= Hint::Token
            || word == "-S" && command.contains("sudo")
    };
    match () {
        () if words().any(reads_password) => Hint::Password,
        () if words().any(|word| is_listed(ABOUT_TEXT, word)) => Hint::None,
        () if words()
            .any(|word| is_listed(ABOUT_CREDENTIALS, word) || Hint::of(word) >= Hint::Token) =>
        {
            Hint::Token
        }
        () => Hint::None,
    }
}
