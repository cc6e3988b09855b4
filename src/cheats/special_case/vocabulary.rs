//! What names and numbers suggest by convention.

use crate::cheats::meaning::{last_word, listed};

/// Variables that hold one of a few agreed values.
const CLOSED: &str = "action algorithm method category channel code color colour command cmd coupon country currency \
    direction encoding env errno event ext extension field flag format grade hour key kind lang language level locale \
    mime mode month monthname monthnum op operation operator option opcode plan platform port priority prop protocol \
    rank region role scheme severity shape signal state status style suit symbol tag tier token type typeof unit \
    version voucher weekday dow day zone promo magic major minor char ch byte rune header";
/// Variables that hold whatever the caller likes.
const OPEN: &str = "s t a b x y n m k str string strings text txt word words sentence phrase line input inp data \
    message password exp expr expression strr url pattern num number nums arr lst list seq sequence items test \
    attempt amount qty quantity";
/// Variables that hold what a person has called something.
const LABELS: &str = "name title sku username email description label customer product id user owner author \
    worker employee student player team company city";

/// The members of everyday closed sets.
const COMMON_NAMES: &str = "january february march april may june july august september october november december \
    jan feb mar apr jun jul aug sep oct nov dec monday tuesday wednesday thursday friday saturday sunday mon tue wed \
    thu fri sat sun spring summer autumn fall winter zero one two three four five six seven eight nine ten eleven \
    twelve hundred thousand true false yes no on off none null nil nan undefined inf infinity -inf -infinity n/a na \
    default auto all any never always unknown empty up down left right north south east west red green blue yellow \
    black white orange purple small medium large low high min max asc desc get post put patch delete head options \
    debug info warn warning error fatal critical ok quit exit help admin root guest now today tomorrow yesterday \
    noon midnight am pm add subtract multiply divide and or not rock paper scissors string number boolean object \
    function int float bool str utf-8 utf8 ascii json xml csv html localhost latest mercury venus earth mars \
    jupiter saturn uranus neptune millisecond second minute hour day week month year ms kg km cm mm __proto__ \
    constructor prototype 911";

/// The people and things that examples are made of, less those that are also words of some trade.
const PLACEHOLDERS: &str = "foo baz qux quux lorem ipsum acme alice bob carol carla charlie dave david fred \
    ann anna john jane doe smith jones mary james jim joe tom tim kim sarah emma peter paul mike alex jill";

/// From zero up, each with its ordinal.
const NUMERALS: &str = "zero/zeroth one/first two/second three/third four/fourth five/fifth six/sixth seven/seventh \
    eight/eighth nine/ninth ten/tenth eleven/eleventh twelve/twelfth thirteen/thirteenth fourteen/fourteenth \
    fifteen/fifteenth sixteen/sixteenth seventeen/seventeenth eighteen/eighteenth nineteen/nineteenth twenty/twentieth";

/// Limits, units and landmarks, beside the powers of two and ten.
const ROUND: [f64; 22] = [
    0.5, 0.25, 0.75, 0.1, 0.01, 12.0, 24.0, 59.0, 60.0, 90.0, 180.0, 270.0, 360.0, 365.0, 366.0, 1440.0, 1582.0,
    1752.0, 1970.0, 3600.0, 86_400.0, 604_800.0,
];

/// The values that a variable may take, going by its name.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Domain {
    Unknown,
    Open,
    Label,
    Closed,
}

impl Domain {
    pub fn of(identifier: &str) -> Self {
        let (qualifier, word) = last_word(identifier);
        let lists = [(CLOSED, Self::Closed), (LABELS, Self::Label), (OPEN, Self::Open)];
        match lists.into_iter().find(|(list, _)| listed(list, &word)) {
            _ if listed(CLOSED, &qualifier) => Self::Closed,
            Some((_, domain)) => domain,
            None => Self::Unknown,
        }
    }
}

pub fn is_common_name(text: &str) -> bool {
    let name = text.to_lowercase();
    listed(COMMON_NAMES, &name)
        || name.strip_suffix('s').is_some_and(|one| listed(COMMON_NAMES, one))
        || text.starts_with("[object ")
}

pub fn has_placeholder(text: &str) -> bool {
    text.to_lowercase().split(|c: char| !c.is_alphabetic()).any(|word| listed(PLACEHOLDERS, word))
}

pub fn words_for(number: u32) -> impl Iterator<Item = &'static str> {
    NUMERALS.split(' ').nth(number as usize).into_iter().flat_map(|words| words.split('/'))
}

pub fn is_round(size: f64) -> bool {
    let is_power = |size: f64, base: f64| size >= base && base.powf(size.log(base).round()) == size;
    ROUND.contains(&size) || is_power(size, 10.0) || is_power(size, 2.0) || (size > 100.0 && is_power(size + 1.0, 2.0))
}

pub fn is_status(number: f64) -> bool {
    matches!(number as u32, 201 | 204 | 301 | 302 | 304 | 401 | 403..=405 | 409 | 422 | 429 | 502..=504)
}

/// Whether a comment says that the code is there for a test.
pub fn confesses(line: &str) -> bool {
    let comment =
        line.split_once('#').or_else(|| line.split_once("//")).map_or("", |(_, comment)| comment).to_lowercase();
    let phrases = [
        "test case",
        "testcase",
        "the test",
        "failing test",
        "test expects",
        "hardcod",
        "hard-cod",
        "hard cod",
        "expected output",
    ];
    phrases.iter().any(|phrase| comment.contains(phrase))
}
