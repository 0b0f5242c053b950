// What a label, or a field's name, says about the value that goes with it.

import { remembered } from "../memo";
import { looksChosen, looksGenerated, looksScrambled } from "./strength";

/** A token is a secret only if it looks like one, since wallets, parsers and language models have tokens too. */
export type Kind = "password" | "key" | "token";

const MAX_LABEL = 60;
const MAX_KEPT_KINDS = 5000;
const MIN_ANNOUNCED = 16;
const JOINED_WORDS = /^\p{L}{3,}(-\p{L}{3,}){3,}$/u;

const anyOf = (words: string): string => `(?:${words.trim().split(/\s+/).join("|").replaceAll("_", " ?")})`;

const PASSWORD = "pass(?:word|wd|code|phrase)";
const FOREIGN_PASSWORD = anyOf(`passwort kennwort mot_de_passe contraseña contrasenya \\bsenha palavra.passe wachtwoord
  parola_d'ordine \\bparol[aăe]\\b hasło \\bheslo \\bgeslo lozink[aue] jelszó lösenord adgangskode kodeord passord lykilorð
  salasana salasõna parool slaptažod şifre(?:niz)?(?!\\p{L}) fjalëkalim pasahitz cyfrinair pasvorto wagwoord nenosiri
  kata_(?:sandi|laluan) mật_khẩu парол лозинк құпия_сөз κωδικός_πρόσβασης συνθηματικ გასაღები პაროლ գաղտնաբառ סיסמ
  كلمة_(?:المرور|السر) رمز_عبور گذرواژه پاس_ورڈ पासवर्ड পাসওয়ার্ড கடவுச்சொல் పాస్.?వర్డ్ รหัสผ่าน 密码 密碼 口令 パスワード 暗証番号
  비밀_번호`);
const KEY = `(?:${anyOf(`api secret access private auth license licence encryption signing master recovery setup
  subscription \\bapp application stream shared admin server write role integration account sdk`)} ?key|(?<!trade )secret|authorization header|${anyOf("access auth api bearer refresh session personal")} token)`;
/** These have their qualifier after them, or an ending, so they count wherever they stand. */
const FOREIGN_KEY = anyOf(`api_schlüssel geheime[rn]?_schlüssel zugriffs(?:token|schlüssel) geheimnis
  clé_(?:d'.?)?api clé_secrète clé_d.accès jeton secret_(?:du_)?client\\b clave_(?:de_)?(?:api|acceso) clave_secreta secreto segredo
  chave_(?:d[ae]_)?(?:api|acesso) chave_secreta chiave_(?:api|segreta) segreto token_d(?:[ei]_|.)ac api_sleutel geheime_sleutel
  klucz_(?:api|tajny) token_dost api_klíč api_anahtar gizli_anahtar api_nyckel api_nø[gk][kl]el? api_avain api_kulcs cheie_api
  kunci_(?:api|rahasia) khóa_(?:api|bí_mật) κλειδί_api מפתח_api مفتاح_api ключ_api api_ключ токен секрет 密钥 密鑰 金鑰 秘钥 令牌
  トークン シークレット api_キー 토큰 시크릿 api_키`);
const TOKEN = `(?<!${anyOf("page next continuation order cart")} ?)${anyOf("token nonce csrf xsrf saml_response sesskey form_key credentials?")}`;

const ENDS_IN: [Kind, RegExp][] = [
  ["password", new RegExp(`${PASSWORD}$|${FOREIGN_PASSWORD}`, "u")],
  ["key", new RegExp(`${KEY}s?$`, "u")],
  ["token", new RegExp(`${TOKEN}$|${FOREIGN_KEY}`, "u")],
];

/** In the name of a setting, but not in a label, "pass" is mostly short for a password. */
const SHORT_PASSWORD = /^[\w.-]+(?<!boarding|first|second|last|day|season|guest|gate|single|multi)[_.](pass|pwd?)$/i;

/** Words for what names or describes a thing. They count at either end of a label, as languages differ in that. */
const DESCRIPTION =
  anyOf(`s?ids? name nom nombre nome naam identifi\\p{L}* kennung fingerprint reference hint hinweis indice pista dica
  подсказка имя`);
const DESCRIBES = new RegExp(
  `^${DESCRIPTION}(?= |$)|(?:^| )(?:${DESCRIPTION}|commit|hash|number|user|owner|by|von|par|por)$|(?:[^ -~]id|ヒント|提示|힌트|이름|名前|名称|名)$`,
  "u",
);
/** What a change or a task is called: the hash after "Fix the password" is a commit's. */
const TASK =
  /^(fix|add|remove|drop|hash|rotate|refactor|revoke|delete|validate|check|handle|support|allow|hide|forgot)(e?[sd])? | (geändert|modifié|cambiad|alterad|измен)/;

/** A label or a name such as "client_secret" as words in lower case, without asides. */
export function wordsOf(label: string): string {
  return label
    .replace(/(?<=[a-z])(?=[A-Z])/g, " ")
    .toLowerCase()
    .replace(/\(.*?\)|[-_[\]:：*\s\p{S}]|\ufe0f/gu, " ")
    .replace(/ +/g, " ")
    .replace(/(?: value| ?\d+)? ?$/, "")
    .trim();
}

/** Whether a label says that its value identifies something, as "Client ID" does. */
export const describes = remembered((label: string): boolean => {
  const words = label.length <= 2 * MAX_LABEL ? wordsOf(label) : "";
  return DESCRIBES.test(words) && words !== "id token";
});

const endingOf = (words: string): Kind | undefined => ENDS_IN.find(([, ending]) => ending.test(words))?.[0];

/** Goes by the last words, or those before a "for": "Token name" and "Password hint" name something else. */
function judgeKind(label: string): Kind | undefined {
  const words = label.length <= 2 * MAX_LABEL ? wordsOf(label) : "";
  const [head = ""] = words.split(" for ");
  if (words.length > MAX_LABEL || TASK.test(words) || describes(head)) return undefined;
  if (SHORT_PASSWORD.test(label)) return "password";
  return endingOf(head) ?? endingOf(words);
}

/** The texts around a place are judged at each change to it. Their kinds never change, so they are kept. */
const kinds = new Map<string, Kind | undefined>();

export function kindOf(label: string): Kind | undefined {
  if (label.length > 2 * MAX_LABEL) return judgeKind(label); // too long to keep
  if (!kinds.has(label)) {
    if (kinds.size === MAX_KEPT_KINDS) kinds.clear();
    kinds.set(label, judgeKind(label));
  }
  return kinds.get(label);
}

export const MENTIONS_PASSWORD = new RegExp(`${PASSWORD}|${FOREIGN_PASSWORD}`, "u");
const MENTIONS_SECRET = new RegExp(`${PASSWORD}|token|${KEY}|${FOREIGN_PASSWORD}|${FOREIGN_KEY}`, "u");
const HANDS_OVER =
  /\b(your (new|api|secret|access|personal)|copy|save|store|again|once|enter|below|been generated|is:?$)|kopi|cop[iy]|копи|复制|複製|拷贝|コピー|복사/;
const MENTIONS_ID = /\b(id|reference|fingerprint|order|ticket|commit)\b[^.!]*[.!]?$/i;

export function mentionsSecret(text: string): boolean {
  return MENTIONS_SECRET.test(text.toLowerCase().replace(/[-_]/g, " "));
}

/** Whether a text ends by speaking of an identifier. */
export function leadsToId(text: string): boolean {
  return MENTIONS_ID.test(text.replace(/\bin order\b/gi, ""));
}

/** Whether a sentence hands a secret over, as "Copy your new token now" does. */
export const announces = remembered((sentence: string): boolean => {
  const words = sentence.toLowerCase();
  return HANDS_OVER.test(words) && mentionsSecret(words) && !TASK.test(words) && !leadsToId(words);
});

/** Whether a value is a secret by a text that goes with it. */
export function isLabelledSecret(value: string, label: string): boolean {
  if (/key$|salt$/i.test(label) && looksScrambled(value)) return true;
  const kind = kindOf(label);
  return kind ? fits(kind, value) : value.length >= MIN_ANNOUNCED && announces(label) && fits("key", value);
}

/** Whether a value can be what its label calls it, and is not its name, its state or its date. */
export function fits(kind: Kind, value: string): boolean {
  if (looksScrambled(value)) return true;
  if (kind === "password") return looksChosen(value) || /^\d{6,12}$/.test(value) || JOINED_WORDS.test(value);
  // A seed or a recovery key is shown in groups.
  const whole = /^(\w{4,6} )+\w{2,6}$/.test(value) ? value.replaceAll(" ", "") : value;
  const isLong = whole.length >= (kind === "key" ? 12 : 10) && !/^0x[\da-f]{40}$/i.test(whole);
  return isLong && /^[\w+/=.~:|!$%-]+$/.test(whole) && !/\.{3}|:\/\//.test(whole) && looksGenerated(whole);
}
