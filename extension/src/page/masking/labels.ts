// What a label, or a field's name, says about the value that goes with it.

import { looksChosen, looksGenerated } from "./strength";

/** A token is a secret only if it looks like one, since wallets, parsers and language models have tokens too. */
export type Kind = "password" | "key" | "token";

const MAX_LABEL = 60;

const anyOf = (words: string): string => `(?:${words.trim().split(/\s+/).join("|").replaceAll("_", " ?")})`;

const PASSWORD = "pass(?:word|wd|code|phrase)";
const FOREIGN_PASSWORD = anyOf(`passwort kennwort mot_de_passe contraseña contrasenya \\bsenha palavra.passe wachtwoord
  parola_d'ordine \\bparol[aăe]\\b hasło \\bheslo \\bgeslo lozink[aue] jelszó lösenord adgangskode kodeord passord lykilorð
  salasana salasõna parool slaptažod şifre(?:niz)?(?!\\p{L}) fjalëkalim pasahitz cyfrinair pasvorto wagwoord nenosiri
  kata_(?:sandi|laluan) mật_khẩu парол лозинк құпия_сөз κωδικός_πρόσβασης συνθηματικ გასაღები პაროლ գաղտնաբառ סיסמ
  كلمة_(?:المرور|السر) رمز_عبور گذرواژه پاس_ورڈ पासवर्ड পাসওয়ার্ড கடவுச்சொல் పాస్.?వర్డ్ รหัสผ่าน 密码 密碼 口令 パスワード 暗証番号
  비밀_번호`);
const KEY = `(?:${anyOf(`api secret access private auth license licence encryption signing master recovery setup
  subscription`)} ?key|(?<!trade )secret|authorization header|${anyOf("access auth api bearer refresh session personal")} token)`;
const FOREIGN_KEY =
  anyOf(`api.schlüssel zugriffstoken geheimnis clé_(?:d'.?)?api clé_secrète jeton_d.accès clave_(?:de_)?api
  clave_secreta chave_(?:d[ae]_)?api token_de_ace?c?ess?o ключ_api api.ключ токен секрет 密钥 密鑰 金鑰 令牌 トークン シークレット
  api_キー 토큰 api_키`);
const TOKEN = `(?<!${anyOf("page next continuation order cart")} ?)${anyOf("token nonce csrf xsrf saml_response")}`;

const ENDS_IN: [Kind, RegExp][] = [
  ["password", new RegExp(`${PASSWORD}$|${FOREIGN_PASSWORD}`, "u")],
  ["key", new RegExp(`${KEY}$`, "u")],
  ["token", new RegExp(`${TOKEN}$|${FOREIGN_KEY}`, "u")],
];

/** A label or a name such as "client_secret" as words in lower case, without asides. */
export function wordsOf(label: string): string {
  return label
    .replace(/(?<=[a-z])(?=[A-Z])/g, " ")
    .toLowerCase()
    .replace(/\(.*?\)|[-_[\]:：*\s]/g, " ")
    .replace(/ +/g, " ")
    .replace(/(?: value| ?\d+)? ?$/, "")
    .trim();
}

/** Goes by the last words: "Token name" and "Password hint" name something else. */
export function kindOf(label: string): Kind | undefined {
  const words = label.length <= 2 * MAX_LABEL ? wordsOf(label) : "";
  return words.length <= MAX_LABEL ? ENDS_IN.find(([, ending]) => ending.test(words))?.[0] : undefined;
}

export const MENTIONS_PASSWORD = new RegExp(`${PASSWORD}|${FOREIGN_PASSWORD}`, "u");
const MENTIONS_SECRET = new RegExp(`${PASSWORD}|token|${KEY}`, "u");

/** Whether a sentence hands a secret over, as "Copy your new token now" does. */
export function announces(sentence: string): boolean {
  const words = sentence.toLowerCase();
  return MENTIONS_SECRET.test(words) && /\b(your|copy|save|store|again|once|enter)\b/.test(words);
}

/** Whether a value can be what its label calls it, and is not its name, its state or its date. */
export function fits(kind: Kind, value: string): boolean {
  if (kind === "password") return looksChosen(value) || /^\d{6,12}$/.test(value);
  // A seed or a recovery key is shown in groups.
  const whole = /^(\w{4,6} )+\w{2,6}$/.test(value) ? value.replaceAll(" ", "") : value;
  const isLong = whole.length >= (kind === "key" ? 12 : 10) && !/^0x[\da-f]{40}$/i.test(whole);
  return isLong && /^[\w+/=.~:|!$%-]+$/.test(whole) && !/\.{3}|:\/\//.test(whole) && looksGenerated(whole);
}
