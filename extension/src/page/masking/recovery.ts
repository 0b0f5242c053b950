// Recovery codes come as a list under one label.

const LABEL =
  /(recovery|backup|scratch|emergency).codes|wiederherstellungscodes|herstelcodes|codes de (récupération|secours)|códigos de (recupera|respaldo|backup)|codici di (recupero|backup)|резервные коды|коды восстановления|恢复码|备用码|復原碼|(リカバリー?|バックアップ)\s?コード|(복구|백업) 코드/i;
const CODE = /^(?=.{8,32}$)[a-z\d]{4,}([ -][a-z\d]{4,})*$/i;
/** So many worded texts may stand between the label and the list. */
const MAX_DISTANCE = 4;

/** The codes in a text that is nothing else. By chance, one may have no digit. */
function codesIn(text: string, isAmongCodes: boolean): string[] {
  const codes = /^[\w\s-]{8,}$/.test(text) ? text.trim().split(/\s*\n\s*/) : [];
  const areCodes = /\d/.test(text) || (isAmongCodes && /^\w+-\w+$/.test(text));
  return areCodes && codes.every((code) => CODE.test(code)) ? codes : [];
}

/** Follows a document's texts, in order. */
export class RecoveryCodes {
  wasLabelled = false;
  private left = 0;
  private begun = false;

  /** Returns the codes that the next text has. */
  read(text: string): string[] {
    const codes = this.left > 0 ? codesIn(text, this.begun) : [];
    if (codes.length > 0) [this.left, this.begun] = [1, true];
    else if (LABEL.test(text)) [this.left, this.begun, this.wasLabelled] = [MAX_DISTANCE, false, true];
    else if (this.left > 0 && /\p{L}/u.test(text)) this.left--;
    return codes;
  }
}
