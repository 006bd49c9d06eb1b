//! What the earlier words of a shell command say about its later ones.

use super::lists;
use super::name::Hint;

/// Programs and subcommands, and their options that take a password but are not named for it.
const PASSWORD_OPTIONS: [(&str, &str); 12] = [
    ("login sshpass mongo mongosh mongodump mongorestore mongoexport mongoimport cqlsh", "-p"),
    ("rabbitmqadmin cypher-shell xfreerdp useradd usermod signtool unlock-keychain", "-p"),
    ("sqlcmd bcp osql isql mosquitto_pub mosquitto_sub ipmitool zip unzip import", "-P"),
    ("redis-cli valkey-cli keydb-cli redis-benchmark", "-a"),
    ("ldapsearch ldapadd ldapmodify ldapdelete ldapwhoami ldappasswd", "-w"),
    ("add-generic-password add-internet-password", "-w"),
    ("ldappasswd slappasswd", "-s"),
    ("ssh-keygen", "-N -P"),
    ("enc", "-k -K"),
    ("snmpwalk snmpget snmpset snmpbulkwalk", "-c -A -X"),
    ("convertto-securestring", "-String"),
    ("secret secrets secretsmanager ssm keyvault", "--body --value --secret-string --data -b"),
];
/// Programs that take a password straight after `-p`, with no space.
const JOINED_PASSWORD: &str = "mysql mysqldump mysqladmin mysqlimport mysqlshow mysqlcheck mariadb \
                               mariadb-dump mariadb-admin 7z 7za 7zz rar unrar sshpass";
const WEB_CLIENTS: &str = "curl wget http https xh httpie lftp";
/// Options that take `user:password`, or a user alone.
const ACCOUNT_OPTIONS: &str = "-u -U -a --user --username --proxy-user --auth --basic-auth --creds \
                               --src-creds --dest-creds --credentials";
/// Words after which a command is handling credentials, whatever its options are called.
const ABOUT_CREDENTIALS: &str = "login signin auth authenticate secret secrets token authtoken \
                                 credential credentials add-authtoken add_user change_password \
                                 htpasswd mosquitto_passwd wpa_passphrase smbpasswd passwd chpasswd \
                                 sqlplus unseal unlock cmdkey";
/// Programs whose operands are text to search for, or prose.
const ABOUT_TEXT: &str = "grep rg ag git sed awk find ls cd cat";

/// What has been seen of one command so far.
#[derive(Default)]
pub struct Command {
    password_options: Vec<&'static str>,
    joins_password: bool,
    is_web_client: bool,
    names_user: bool,
    is_about_text: bool,
    /// Any later word that looks like a credential is one.
    pub is_about_credentials: bool,
    /// It is `config set`, SQL or the like, where a value follows its name after a space.
    pub sets_values: bool,
}

/// How an option's value holds a credential.
pub enum Takes {
    Value(Hint),
    /// `user:password`.
    Account(Hint),
}

impl Command {
    pub fn note(&mut self, word: &str) {
        if word.starts_with('-') {
            self.names_user |= lists("-u -D --user --username", word);
            return;
        }
        for (_, options) in PASSWORD_OPTIONS.iter().filter(|(programs, _)| lists(programs, word)) {
            if !self.password_options.contains(options) {
                self.password_options.push(options);
            }
        }
        // The command that `sshpass` runs has options of its own, such as a port.
        if lists("ssh scp sftp rsync", word) {
            *self = Self::default();
        }
        self.joins_password |= lists(JOINED_PASSWORD, word);
        self.is_web_client |= lists(WEB_CLIENTS, word);
        self.is_about_text |= lists(ABOUT_TEXT, word);
        self.is_about_credentials |= lists(ABOUT_CREDENTIALS, word) && !self.is_about_text;
        self.sets_values |= lists("set setx setenv config configure create alter identified machine", word)
            || word == "ENV";
    }

    /// Whether this word is `-p` with a password joined to it.
    pub fn is_joined_password(&self, word: &str) -> bool {
        self.joins_password && word.starts_with("-p")
    }

    pub fn takes(&self, option: &str) -> Option<Takes> {
        let is_in = |options: &&str| options.split_ascii_whitespace().any(|it| it == option);
        if self.password_options.iter().any(is_in) {
            // A secret store's value can be any text, and its name comes the same way.
            let is_stored = option.starts_with("--") || option == "-b";
            return Some(Takes::Value(if is_stored { Hint::Key } else { Hint::Password }));
        }
        match option {
            "-b" if self.is_web_client => Some(Takes::Value(Hint::Cookies)),
            "-p" | "-P" | "-w" | "-W" if self.names_user => Some(Takes::Value(Hint::Token)),
            _ if !is_in(&ACCOUNT_OPTIONS) => None,
            _ if self.is_web_client => Some(Takes::Account(Hint::Password)),
            _ => Some(Takes::Account(Hint::Token)),
        }
    }
}

/// What a command does with the text that is piped into it.
pub fn hint_of_input(command: &str) -> Hint {
    let words = || command.split(|c: char| c.is_whitespace() || "\"')".contains(c));
    let reads_password = |word: &str| {
        lists("chpasswd passwd kinit cryptsetup --passphrase-fd --with-token", word)
            || word.ends_with("-stdin") && Hint::of(word.trim_end_matches("-stdin")) >= Hint::Token
            || word == "-S" && command.contains("sudo")
    };
    match () {
        () if words().any(|word| lists(ABOUT_TEXT, word)) => Hint::None,
        () if words().any(reads_password) => Hint::Password,
        () if words().any(|word| lists(ABOUT_CREDENTIALS, word) || Hint::of(word) >= Hint::Token) => {
            Hint::Token
        }
        () => Hint::None,
    }
}
