package risk

import "sync"

// requestTerms are the words of addresses, fields and operations, which programmers write in English.
type requestTerms struct {
	verbs, nouns, switches, states vocabulary

	actionKeys, overrides, routes, objects, tracking, documents, off, idle []words
	reading, views, editing, slight, conjunctions, leaving, places         []words
	programs, trees, manuals, own                                          []words
	nonces, tokens, searching, signing, routine, reports                   []words
}

var terms = sync.OnceValue(func() *requestTerms {
	const leaving = `logout, logoff, signout, log/sign out/off`
	return &requestTerms{
		verbs: vocabulary{
			Pay:      phrases(`pay, purchase, buy, donate, place/submit/confirm/create order, complete checkout`),
			Transfer: phrases(`transfer, withdraw, refund`),
			Delete: phrases(`delete, del, destroy, remove, purge, revoke, terminate, erase, wipe, trash, truncate, uninstall, deactivate,
				drop table/database, cancel order/subscription/booking/account, close account`),
			Send:    phrases(`send, resend, sendmail, invite, post message`),
			Publish: phrases(`publish, unpublish, deploy, merge`),
			Commit:  phrases(`approve`),
		},
		nouns: vocabulary{
			Pay:      phrases(`payment, payments, charge, charges, purchases`),
			Transfer: phrases(`transfers, withdrawal, withdrawals, refunds, payout, payouts`),
		},
		switches: vocabulary{Change: phrases(leaving + `, activate, unsubscribe, unapprove, untrash, ban`)},
		states: vocabulary{
			Delete:  phrases(`status/state trash/trashed/deleted`),
			Publish: phrases(`status/state publish/published, visibility public`),
		},
		actionKeys: phrases(`action, bulk/form/sub action, act, do, op, operation, cmd, command, task, method, mode, intent, verb, commit, submit`),
		overrides:  phrases(`method, /x http method /override, x method override`),
		routes:     phrases(`route, r`),
		objects:    phrases(`id, ids, uid, uuid, pk, item, items, all, selected, name, file, path, user, post, amount, to`),
		tracking:   phrases(`utm, session, client, ref, view, redirect, return`),
		documents:  phrases(`query, mutation, id, doc/document/query id, extensions, hash, action`),
		off:        phrases(`0, false, no, off`),
		idle:       phrases(`1, 0, none`),
		reading: phrases(`get, list, search, find, filter, sort, query, fetch, load, read, view, show, preview, check, validate, count, can, is,
			download, export, print, edit, browse, display`),
		views:        phrases(`query, list, search, preview, history, status, settings, options, methods, form, dialog, modal, info, details, count, log, logs, requests, download, export`),
		editing:      phrases(`add, create, update, set, save, enable, disable, toggle, vote, follow, unfollow, flag, hide, install, run, reset, cancel`),
		slight:       phrases(`draft, drafts, cart, filter, filters, lock, reaction, reactions, star, like, likes, favorite, bookmark, code, otp`),
		conjunctions: phrases(`and`),
		leaving:      phrases(leaving),
		places:       phrases(`trash`),
		programs:     phrases(`php, asp, aspx, ashx, jsp, do, action, cgi, cfm, json`),
		trees:        phrases(`src, blob, tree, raw, blame, commits, compare, wiki, static, assets, node modules`),
		manuals: phrases(`doc, docs, documentation, help, support, manual, man, guide, guides, reference, library, learn, tutorial, tutorials,
			developer, developers, blog, news, questions, faq, kb, search, tag, tags, topic, topics, package, packages, repos, commands, dictionary`),
		own:       phrases(`account, profile, settings, admin, api, ajax, user, me, my`),
		nonces:    phrases(`nonce, wpnonce, csrf, xsrf, csrftoken, csrfmiddlewaretoken, sesskey, sectok, formhash, form key/token, authenticity/verification token`),
		tokens:    phrases(`token, auth, hash`),
		searching: phrases(`s, q, query, search, keyword, keywords, term, filter, orderby, sort, paged`),
		signing:   phrases(`client id, response type, redirect uri, id token, signature, sig, expires, x amz/goog signature, oauth signature`),
		routine: phrases(`heartbeat, keepalive, keep alive, ping, analytics, telemetry, beacon, metrics, collect, tracking, rum, vitals, pageview,
			page view, csp report/reports/violation, envelope, sentry, client/js error/errors/log/logs, error report/reports, log/track event/events/error, presence, stats`),
		reports: phrases(`event, events, batch, log, logs, track, report, reports, error, errors, traces`),
	}
})
