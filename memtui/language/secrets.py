"""Find and mask secrets in text. Nothing is ever verified online."""

import re
from collections.abc import Iterable, Iterator
from functools import cache, lru_cache
from importlib import import_module
from typing import NamedTuple

from memtui.notes.text import CJK

MASK = "••••••••"
# What stands in a file where a secret was.
REDACTED = "(redacted)"

# detect-secrets' detectors for key formats. Its entropy detectors would report every commit
# hash, and its keyword detector wants the quotes of source code, so `_LABELLED` does that job.
_DETECTORS = """artifactory aws azure_storage_key basic_auth cloudant discord github_token
    gitlab_token ibm_cloud_iam ibm_cos_hmac jwt mailchimp npm openai pypi_token sendgrid slack
    softlayer square_oauth stripe telegram_token twilio"""
_WEBHOOK = re.compile(r"/(?:web)?hooks?(?:/[\w.-]{1,30}){0,3}?/((?=[A-Za-z_-]*\d)[\w-]{32,})")
_NEWER_FORMATS = {
    "API key": r"(?<![\w-])(?:sk|xai|gsk|hf|npm|tvly|pplx|vcp|ntn|sbp)[-_]"
    r"(?=[\w-]{0,80}[A-Za-z\d]{20})[\w-]+",
    "Google API key": r"AIza[\w-]{35}",
    "GitHub Token": r"github_pat_\w{30,}",
    "bearer token": r"(?<=[Bb]earer )(?=[\w.~+/-]*\d)[\w.~+/-]{20,}=*",
    "webhook": _WEBHOOK.pattern,
}
_PRIVATE_KEY = re.compile(
    r"-{0,5}BEGIN [A-Z\d ]{0,20}PRIVATE KEY(?: BLOCK)?-*"
    r"(?:(?:(?!BEGIN ).){0,20000}?-END [A-Z\d ]*-*|(?:\s+[A-Za-z\d+/=]{16,})+)",
    re.S,
)
_WINDOW, _OVERLAP = 1500, 500
_TOKEN = re.compile(r"\w(?:[\w+/=:-]|\.(?=\w))*", re.A)
_LONG_RUN = re.compile(r"[\w-]{12,}", re.A)
_HASH = re.compile(r"(?:0x)?[\da-fA-F]+|[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}")
_KEY_LIKE = re.compile(r"[A-Za-z\d]{20}|^xox|^gl[a-z]+-|^sq0|^AKC|^A?P[\dA-F]|[a-z].*[A-Z].*\d")
_LOGIN_URL = re.compile(r"://[^\s/@:]+:[^\s/@]+@")

_IN_OTHER_LANGUAGES = "|".join(
    """密[码碼] 口令 パスワード 暗証番号 비밀번호 парол[ья] contraseña senha kennwort wachtwoord
    hasło heslo jelszó lösenord salasana adgangskode şifre(?:si)? kata\\ssandi mật\\skhẩu
    รหัสผ่าน पासवर्ड סיסמה كلمة\\s(?:المرور|السر)""".split()  # noqa: SIM905
)
_HINT = re.compile(f"pass|pw|secret|token|key|pin|密|令牌|秘钥|私钥|{_IN_OTHER_LANGUAGES}")
# The word between a label and what it is for, as in "Senha do admin".
_FOR = "for|of|to|on|d[aeiou]s?|del(?:la)?|para|pour|per|für|vo[nm]|voor|van|dla|untuk|для|от|к"
_PASSWORD = rf"pass(?:word|wort|wd|phrase|code)|mot de passe|{_IN_OTHER_LANGUAGES}"
_PASSWORD += r"|(?<![a-z])(?:pwd?|(?-i:PIN))"
# `PASS: e2e suite…` is the result of a test.
_PASSWORD += r"|(?<=_)pass|(?<![a-z])(?!(?-i:PASS): \S+ (?!for )[a-z=-])pass(?=[:=] ?[a-z]+\d)"
_KEY = r"secret|token|(?:api|access|secret|private|auth|signing)[ _-]?key|[密秘私]钥|令牌"
_BARE = rf"[^\s{CJK}，。；、（）]"
# These and `_PHRASE` are left for `re` to compile on first use, which takes 50 ms.
_REST_OF_VALUE = f"{_BARE}+"
_LABELLED = (
    rf"(?i)(?:(?P<password>{_PASSWORD})|{_KEY})(?![a-z])"
    rf"(?P<scope> (?:{_FOR})(?: (?!is |was )[^\W\d_]{{1,20}}){{2,4}}(?=\**[:：=])"
    rf"| (?:{_FOR}) [\w .@/'’-]{{1,40}}?| ?[(（][^()（）\n]{{1,40}}[)）])?"
    r"[*_`\"']{0,3}[ \t]*"
    r"(?:(?P<sign>:=|=>|[:：=＝]|(?:is|是|为)[:：])|(?:is|was|set to|changed to)(?: now)? "
    r"|[是为|]|[-–—] |改[成为]|(?<= )(?=[^\s|]))(?:\*\*(?= ))?[ \t]*"
    r"(?:(?P<quote>[`\"']|\*\*)(?P<quoted>[^\n]{1,200}?)(?P=quote)|[“「](?P<wide>[^\n”」]{1,200})"
    rf"|(?P<bare>{_BARE}{{1,200}}))"
)
# An account and its password side by side, after a word that says so or an address.
_ACCOUNT = re.compile(
    r"(?i)\b(?:log ?ins?|logons?|sign[- ]?in|cred(?:ential)?s?|accounts?|users?|acessos?|accesos?"
    r"|credenciai?l?e?s|identifiants?|zugang\w*|логин)\b|[账帐帳][号户號戶]|登[录錄]|ログイン|계정"
)
_MAY_HOLD_PAIR = re.compile(r"^.*(?:@| / ).*", re.M)
_PAIR = re.compile(
    r"(?<![\w.@+/:-])(?P<user>[\w.+-]{2,64}(?P<address>@[\w-]{1,64}(?:\.[\w-]{1,64}){1,4})?)"
    r"[`*]{0,2}(?:(?P<apart> [/|] )|[/:])[`*]{0,2}(?P<value>[!-_a-~]{6,64})",
    re.A,
)
# Passwords made of ordinary words, told from a remark about the password by how they begin.
_PHRASE = (
    r"(?i:passphrase)[*_]*[:：=][*_]* *(?!(?:in|see|ask|is|the|stored|kept|not?|same|at|on|use)\b)"
    r"([a-z]+(?: [a-z]+){2,})"
    r"|(?:密码|口令)\**[:：]\** *"
    r"(?![^\s，。]{0,20}[见在问找无同请由已不未必少存需查联认空位用改密另略向])"
    rf"([{CJK}][^\s，。；、（）]{{3,}})"
)
# Programs that take a password as an argument with no label.
_ARGUMENT = re.compile(
    r"(?:\bsshpass -p ?|\bmysql\w* [^\n|;&]{0,80}?(?<= )-p|\bredis-cli [^\n|;&]{0,80}?(?<= )-a "
    r"|\bcurl [^\n|;&]{0,200}?(?<= )(?:-u|--user) ['\"]?[^\s:]{1,80}:)['\"]?([^\s'\"`]{4,})"
)
# Placeholders, variables, paths, dates, addresses, and what people say about a password.
_NOT_A_VALUE = re.compile(
    r"\$(?:[{(]|[A-Z_\d]+$|[a-z_]+$)|[%<{\[(]+[^\d%>})\]]*[%>})\]]*$|•|\*{3}|\.{3}|…|[~.]*/|\w+://"
    r"|(?i:x+$|your[-_]|os\.|process\.|env[.:]|secrets\.)"
    r"|[a-z]?\d+(?:/[a-z]?\d+|%)$|[A-Z][A-Z\d]*(?:_[A-Z\d]+)+$"
    r"|0x[\da-fA-F]{40}$|[a-z][\w.]*\(|[\w./-]+\.(?:md|txt|env|json|ya?ml|pem)$"
    r"|\d{4}-\d\d-\d\d|\d+-(?:char|digit|bit|day)|v?\d+\.\d[\d.]*$|[^\s@]+@[\w-]+\.[a-z]{2,}$"
    r"|(?i:(?:none|null|empty|blank|unset|unknown|true|false|yes|required|optional|redacted|hidden"
    r"|masked|same|vault|keychain|1password|bitwarden|lastpass|keepass\w*|string|todo|n/a|default"
    r"|password|pass|secret|token|bcrypt|argon2\w*|scrypt|pbkdf2|sha-?\d+|base64|oauth2|reset"
    r"|expired|rotated|changed|unchanged|(?:\w+-)?hashed|encrypted|disabled|enabled|removed)$)"
)
# "password: see the vault" is a remark, whereas "password: swordfish for admin" gives it.
_MORE_WORDS = re.compile(r"[ \t]+(?!for )[^\s\[(|#]|(?:(?<=ed)|(?<=only)) for ")


class Secret(NamedTuple):
    kind: str
    start: int
    end: int


def mask(text: str, replacement: str = MASK) -> str:
    for secret in reversed(find_secrets(text)):
        text = text[: secret.start] + replacement + text[secret.end :]
    return text


def mask_keeping_lines(text: str) -> str:
    """For text that is shown with line numbers: a private key spans many."""
    for _, start, end in reversed(find_secrets(text)):
        text = text[:start] + MASK + "\n" * text.count("\n", start, end) + text[end:]
    return text


def mask_with(text: str, originals: Iterable[str]) -> str:
    """Mask, too, what only `originals` show to be secret: a remark may quote one with no label."""
    known = {one[start:end] for one in originals for _, start, end in find_secrets(one)}
    text = mask(text)
    for secret in sorted(known, key=len, reverse=True):
        text = text.replace(secret, MASK)
    return text


@lru_cache(maxsize=100_000)
def find_secrets(text: str) -> tuple[Secret, ...]:
    """In order, and never overlapping."""
    found = [*_formatted(text), *_labelled(text), *_pairs(text), *_arguments(text)]
    if "PRIVATE KEY" in text:
        found += [Secret("private key", *key.span()) for key in _PRIVATE_KEY.finditer(text)]
    secrets: list[Secret] = []
    for secret in sorted(found, key=lambda secret: secret.start):
        if secrets and secret.start < secrets[-1].end:
            secrets[-1] = secrets[-1]._replace(end=max(secret.end, secrets[-1].end))
        else:
            secrets.append(secret)
    return tuple(secrets)


def _labelled(text: str) -> Iterator[Secret]:
    """A value that its label gives away, such as `password: …`."""
    if not _HINT.search(text.lower()):
        return
    for phrase in re.finditer(_PHRASE, text):
        yield Secret("password", *phrase.span(phrase.lastindex or 0))
    position = 0
    while found := re.compile(_LABELLED).search(text, position):
        group = next(name for name in ("quoted", "wide", "bare") if found[name])
        value = found[group]
        if group == "bare":
            value = value.rstrip(".,;:)]|`\"'*")
        position = found.start() + 1
        if _is_value(found, value, is_quoted=group != "bare"):
            start, position = found.start(group), found.end()
            end = start + len(value)
            if group == "bare" and (rest := re.compile(_REST_OF_VALUE).match(text, position)):
                end = position = rest.end()
            yield Secret("password" if found["password"] else "key", start, end)


def _pairs(text: str) -> Iterator[Secret]:
    for line in _MAY_HOLD_PAIR.finditer(text) if "@" in text or " / " in text else ():
        label = _ACCOUNT.search(text, *line.span())
        position = line.start() if label or "@" in line[0] else line.end()
        while pair := _PAIR.search(text, position, line.end()):
            position, value = pair.start("value"), pair["value"].rstrip(".,;:)]|\"'*")
            is_announced = label and label.end() <= pair.start() and pair["apart"]
            if (is_announced or pair["address"]) and _is_made_up(value, bool(label)):
                yield Secret("password", position, position + len(value))


def _is_made_up(value: str, is_expected: bool) -> bool:
    """Whether it looks chosen as a password, and is no name, id, path or version."""
    if len(value) < 6 or _NOT_A_VALUE.match(value) or _HASH.fullmatch(value) or "/" in value:
        return False
    lower, upper, digit, sign = (
        re.search(k, value) for k in ("[a-z]", "[A-Z]", r"\d", ".[!@#$%&]")
    )
    if sign:
        return bool((lower or upper) and digit) or bool(lower and upper)
    return bool(is_expected and lower and re.fullmatch(r"[A-Za-z][\w-]*[A-Za-z]\d{2,}", value))


def _arguments(text: str) -> Iterator[Secret]:
    for found in _ARGUMENT.finditer(text) if " -" in text else ():
        if not _NOT_A_VALUE.match(found[1]):
            yield Secret("password", *found.span(1))


def _is_value(found: re.Match[str], value: str, is_quoted: bool) -> bool:
    """Whether `value` is the secret itself, not a word about it or the place where it is kept."""
    if len(value) < 4 or _NOT_A_VALUE.match(value):
        return False
    has_digit, has_letter = (bool(re.search(kind, value)) for kind in (r"\d", r"[A-Za-z]"))
    if not found["password"]:
        is_word = bool(re.fullmatch(r"[\w+/=.~-]+", value, re.A))
        is_random = (has_digit and has_letter) or bool(re.search("[A-Za-z]{20}", value))
        is_name = bool(re.fullmatch(r"(?i)(?:[a-z]+\d*_)+(?:token|key|pat|secret)", value))
        return is_word and is_random and not is_name and len(value) >= (8 if found["sign"] else 16)
    if has_digit or re.search(r"[!@#$%^&*+].|.[@#$%^&+]", value):
        is_stated = found["sign"] or re.search(r"(?:is|to|now|[是为成])\W*$", _lead(found, value))
        # With nothing to join them, the word after a label may be a score or a size.
        is_measure = re.search(r"[ =×]|^\d+x", value)
        return bool(is_stated) or (len(value) >= 6 and has_letter and not is_measure)
    if is_quoted:
        return bool(found["sign"] or re.search(r"(?:is|[是为])\W*$", _lead(found, value)))
    return bool(found["sign"]) and has_letter and not _MORE_WORDS.match(found.string, found.end())


def _lead(found: re.Match[str], value: str) -> str:
    return found[0][: found[0].rindex(value)]


def _formatted(text: str) -> Iterator[Secret]:
    """Keys that are known by their shape."""
    # Some of the detectors' patterns slow down badly on a long line, so it is read in parts.
    for start in range(0, max(len(text) - _OVERLAP, 1), _WINDOW - _OVERLAP):
        for kind, pattern in _formats() if _may_hold_key(text[start : start + _WINDOW]) else ():
            for found in pattern.finditer(text, start, start + _WINDOW):
                if secret := _extent(kind, found):
                    yield secret


def _may_hold_key(text: str) -> bool:
    """Spares ordinary text, hashes included, the fifth of a second that the detectors load in."""
    if "@" in text and _LOGIN_URL.search(text):
        return True
    runs = _LONG_RUN.findall(text)
    return (
        "_authToken" in text
        or bool(runs and _WEBHOOK.search(text))
        or any(
            _KEY_LIKE.search(run[:300]) and (not _HASH.fullmatch(run) or run[:2] == "AC")
            for run in runs
        )
    )


def _extent(kind: str, found: re.Match[str]) -> Secret | None:
    """Detectors match a prefix here and a whole assignment there; a mask must cover the key."""
    text = found.string
    if kind == "Basic Auth Credentials":
        return None if _NOT_A_VALUE.match(found[1]) else Secret("password", *found.span(1))
    start, end = found.span()
    if found.lastindex and len(found[found.lastindex]) >= 20:
        start, end = found.span(found.lastindex)
    key = _TOKEN.search(text, start)
    if not key or re.fullmatch(r"[A-Za-z\d]", text[key.start() - 1 : key.start()]):
        return None  # a chance match inside something longer, such as an encoded image
    if kind == "Artifactory Credentials" and key[0].isalpha():
        return None  # any long word that starts with APA to APF
    return Secret(kind, key.start(), max(key.end(), start + len(text[start:end].rstrip(' \n"'))))


@cache
def _formats() -> list[tuple[str, re.Pattern[str]]]:
    """Only the detectors' patterns are used, so none of their verification can ever run."""
    from detect_secrets.plugins.base import RegexBasedDetector

    formats = [(kind, re.compile(pattern, re.A)) for kind, pattern in _NEWER_FORMATS.items()]
    for name in _DETECTORS.split():
        for member in vars(import_module(f"detect_secrets.plugins.{name}")).values():
            if RegexBasedDetector in getattr(member, "__bases__", ()):
                formats += [(member.secret_type, pattern) for pattern in member.denylist]
    return formats
