// Words in small letters and without accents, as `wordsOf` gives them.

const setOf = (text: string): ReadonlySet<string> => new Set(text.trim().split(/\s+/));

/** Never opened unasked, whatever else speaks for the page. */
export const DESTRUCTIVE = setOf(`
  delete del destroy remove erase purge wipe truncate revoke unsubscribe impersonate logout logoff signout signoff
  deactivate terminate uninstall loschen loeschen entfernen abmelden ausloggen supprimer effacer deconnexion deconnecter
  eliminar borrar salir excluir apagar remover deletar sair elimina eliminare cancella rimuovi esci verwijder verwijderen
  uitloggen afmelden usun wyloguj smazat odhlasit radera slet slett poista sil cikis hapus keluar xoa udalit torles sterge`);

/** These change something, in an address, on a link or as the name of a call. */
export const CHANGING = setOf(`
  accept acknowledge activate anonymize append approve archive assign attach ban blacklist cancel charge clear clone close
  commit complete confirm create decline decr decrement demote deploy deny detach disable disapprove discard disconnect
  dismiss dispatch downgrade downvote drop duplicate empty enable enqueue enroll evict expire favorite favourite flush
  follow forget grant import incr increment insert invalidate invite kick kill lock mark migrate move mute notify patch pay
  persist pin promote provision prune publish put reboot rebuild redeem refund regenerate reindex reject rename renew
  reopen resend reset restart restore resume retry revert rollback rotate save seed send ship shutdown snooze store submit
  subscribe suspend sync synchronize toggle touch transfer trash trigger unlink update upgrade upsert upvote verify vote
  whitelist withdraw write
  aktivieren aktualisieren ablehnen archivieren bestatigen duplizieren freigeben freischalten genehmigen kopieren kundigen
  leeren markieren senden speichern sperren stornieren umschalten veroffentlichen zurucksetzen deaktivieren
  activer annuler approuver archiver bannir bloquer desactiver dupliquer envoyer marquer publier refuser reinitialiser
  retirer valider vider activar anular aprobar archivar bloquear cancelar cerrar desactivar duplicar enviar guardar marcar
  publicar quitar rechazar vaciar aprovar ativar desativar limpar annulla approva attiva blocca disattiva invia pubblica
  svuota annuleren blokkeren goedkeuren versturen anuluj wyslij zablokuj zatwierdz`);

/** Commands on a link or in an address. In code, many of them only compute. */
export const COMMANDS = setOf(`
  abandon abort ack act add adjust adopt advance agree allow apply arm award backfill backup banish become begin bind
  block bookmark boost bounce broadcast build bump burn bust buy capture change claim clean cleanup collect compact compile
  compress connect consume convert copy crawl cron cut debit decrease deduct defer deliver deposit disarm dislike dispose do
  done drain dump eject elect emit end endorse enforce engage enter exec execute exit expel expunge extend fetch finish
  fire fix flag flip force forfeit forgive fork forward free freeze fulfil fulfill give halt hide hold ignore increase
  ingest init install join launch leave lift like liquidate lower make melt merge mint nudge nuke obey offboard opt optin
  optout override overwrite pardon park pause perform pick ping place poke postpone process pull punish purchase push quit
  quarantine raise rate reap recall recompute recycle redo refresh release reload remind reorder repair replace replay
  reply repost rescind reserve resolve retire retract return retweet revive rm roll rsvp run scan scrap scrape scrub seal
  select sell set settle shred shuffle shut silence skip smite spam spawn split squash star start stash steal stop strike
  strip swap sweep switch take thaw tick transmit trim turn undo use vacuum veto void waive wake warm warn watch yank zap`);

/** Without an argument these lead to a form or a list, though they are verbs. */
export const FORMS = setOf('add apply archive create import invite subscribe upgrade upload store start build watch');

/** Ways to show a thing, and so pages even when they follow its id. */
export const VIEWS = setOf(`
  about activity analytics board billing calendar changelog chart dashboard detail details diff display edit editor feed
  form gallery history home index info inbox list log map new overview page preview print profile
  search settings show summary timeline view
  anzeigen bearbeiten neu modifier nouveau voir editar nuevo novo ver detalle modifica nuovo bewerken edytuj`);

/** Things that have pages. A plural or a noun's ending needs no entry. */
export const THINGS = setOf(`
  account address admin agenda album api app area article audit author basket blog book brand business cache card career cart case
  catalog catalogue channel chat checkout city class client comment company contact content course customer data demo
  department doc draft email employee entry episode error event example faq file folder forum general group guide help image
  imprint inventory invoice issue item job lead legal lesson library listing mail main manual me media member menu message
  movie my news note order org organization our overdue panel password people person photo plan player policy portfolio
  post press pricing privacy private product program project public question queue recent recipe record reference release report resource review roadmap
  role room schedule security service shop site sitemap staff status story student support system tag task team template
  thread ticket todo topic tour tutorial user video web welcome wiki wishlist work workspace
  annual daily monthly weekly yearly
  impressum kontakt datenschutz einstellungen konto produkt artikel benutzer accueil compte produit contacto cuenta inicio
  perfil producto usuario`);

/** What lies below these is named by its title, which may hold any word. */
export const EDITORIAL = setOf(`
  article articles blog blogs doc docs documentation faq guide guides help kb learn manual news post posts questions
  recipes stories story tutorial tutorials wiki`);

/** What lies below these is named by a word or two. */
export const CATALOGUES = setOf(`
  author authors blog brands categories category collections doc docs documentation guide guides help pages product
  products shop tag tags topics wiki`);

/** Nouns and adjectives that end as verbs do. */
export const NOT_VERBS = setOf(`
  advertise affiliate candidate certificate chocolate climate corporate donate enterprise estate estimate exercise
  expertise franchise graduate intermediate merchandise private shopify spotify template ultimate`);

/** Commands in scripts that do not set words apart, or that bend them. */
export const FOREIGN_COMMANDS =
  /удал|выйти|выход|отмен|отправ|одобр|заблок|очист|сброс|видал|вийти|删除|刪除|移除|退出|注销|登出|取消|发送|批准|清空|禁用|削除|ログアウト|送信|承認|解除|삭제|로그아웃|취소|승인|حذف|خروج|מחק|διαγραφ|ลบ|हटा/i;
