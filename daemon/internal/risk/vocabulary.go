package risk

import (
	"fmt"
	"strings"
	"sync"
)

// vocabulary lists the phrases that point to each kind.
type vocabulary map[Kind][]words

// kinds is the order in which a vocabulary is searched.
var kinds = []Kind{Custom, Delete, Transfer, Pay, Publish, Send, Commit, Change}

func (v vocabulary) search(text words, where string) Finding {
	for _, kind := range kinds {
		for _, phrase := range v[kind] {
			if text.contains(phrase) {
				return Finding{kind, fmt.Sprintf("%s %q", where, phrase)}
			}
		}
	}
	return Finding{}
}

type lexicon struct {
	verbs        vocabulary // count anywhere in a label
	leadingVerbs vocabulary // are also nouns, so count only at the start
	warnings     vocabulary // how dialogs describe consequences
	fields       vocabulary // names of form fields
	operations   vocabulary // words in URLs

	harmless     []words // phrases that hold one of the verbs yet change nothing that matters
	preparing    []words // first words of labels that only show, prepare or back out
	conjunctions []words // join a second action to such a label: "Review and pay"
	topics       []words // last words that make a label the name of a page
	destroying   []words // first words that stay dangerous whatever follows
	fillers      []words // single words that may precede a leading verb
	beforeVerb   []words // what precedes a verb in a sentence
	assent       []words // first words of labels that only agree
	preliminary  []words // mark a step that comes before the real one
	notices      []words // mark a dialog that reports or that asks about cookies
	spending     []words // first words that pay, if the label names a price
	deciding     []words // first words that settle whatever follows them: "Cancel appointment"
	slight       []words // what is harmless to cancel or confirm
	leaving      []words // first words of labels that only dismiss a dialog
	composers    []words // first words of the names of chat boxes
}

// phrases expands a comma-separated list, in which "a/b c" gives "a c" and "b c".
func phrases(list string) []words {
	var all []string
	for item := range strings.SplitSeq(list, ",") {
		expanded := []string{""}
		for _, slot := range strings.Fields(item) {
			var next []string
			for _, prefix := range expanded {
				for choice := range strings.SplitSeq(slot, "/") {
					next = append(next, prefix+" "+choice)
				}
			}
			expanded = next
		}
		all = append(all, expanded...)
	}
	return phrasesOf(all)
}

var builtIn = sync.OnceValue(func() *lexicon {
	return &lexicon{
		verbs: vocabulary{
			Pay: phrases(
				`pay, buy, donate, place/submit/confirm/complete/finish /your/my/the/a order/purchase/payment/booking/reservation/bid/trade/checkout,
				make /a payment, authorize payment, order/book/reserve/rent now, and book/subscribe/purchase, start /my/your /paid subscription/membership,
				run payroll, request /a ride/uber/uberx/lyft, place /a bet/wager, add funds/money, redeem, cast /my/your vote/ballot,
				complete/execute /the swap/exchange/order, 兑换, 兌換, 叫车, 呼叫 快车/专车/出租车, 连续 包月/包年, 付费, 结账, 結帳, 投保, 申购, 认购, 扣款, 送礼, 投币, 下注,
				支付, 付款, 购买, 購買, 下单, 下單, 提交/确认 订单, 提交/確認/送出 訂單, 充值, 儲值, 续费, 續費, 捐款, 打赏, 抢购, 买入, 卖出, 買入, 賣出, 还款, 缴费, 出价, 立即/确认 预订/开通, 确认收货`,
			),
			Transfer: phrases(`withdraw, send money, confirm/submit/make/complete /a/the transfer/withdrawal, issue /a refund, cash out,
				借款, 放款, 打款, 划转, 发放 工资/薪资, 退票, 退保, 改签, 转账, 轉帳, 轉賬, 汇款, 匯款, 提现, 提現, 转出, 转让, 轉讓, 退款, 赎回, 发红包, 塞钱`),
			Delete: phrases(
				`delete, erase, destroy, purge, wipe, terminate, revoke, deactivate, uninstall, remove, confirm deletion/removal/cancellation,
				empty /the trash/bin/spam/folder, close /my/your/this account, cancel/end /my/your/this/the subscription/order/booking/reservation/membership/plan/account,
				drop table/database/index, factory reset, clear /all history/data, reset/rotate/regenerate /all/api/the key/keys/token/secret/data, force push,
				leave /this/the workspace/organization/team/server/group, deprovision, decommission, deregister, disconnect /the account/integration,
				reinstall, roll/reset /api/the key/token/secret/database/device, close position/positions, 重装, 重置 密钥/系统/数据库, 销户, 退出 群聊/团队/组织/企业, 踢出, 封禁, 清除 数据/记录/所有/全部, 平仓, 撤单,
				删除, 刪除, 清空, 销毁, 銷毀, 移除, 注销/註銷 账号/账户/帐号/帳號/帳戶, 解散, 解绑, 作废, 吊销, 格式化, 恢复出厂, 释放实例, 退订, 取消 订单/订阅/訂單/訂閱/预订`,
			),
			Send: phrases(`send, resend, submit /my/your/the application/review/claim/feedback/request/report/answers/ticket/comment/offer,
				e file, email all/everyone, submit /my/your/the/all assignment/exam/quiz/return/proposal/timesheet/expense/expenses/order/vote/response, submit for approval/review/grading,
				submit all, turn in, file /my/your/the/a return/claim/dispute/complaint/taxes, notify all/everyone,
				交卷, 投稿, 提交 申报/答案/试卷/作业/报销/工单/举报/投诉, 推送, 寄送,
				发送, 發送, 傳送, 送出, 寄出, 群发, 提交 申请/审批/申請/审核/评价, 投递`),
			Publish: phrases(
				`publish, unpublish, go live, make /this/it /repository/repo/project/profile/bucket/page public, start /the stream/broadcast/campaign, launch /the campaign, and post/merge/deploy/release, confirm merge, to production,
				开始/開始 直播, 开播, 部署, 发布, 發布, 發佈, 发表, 發表, 发帖, 上线, 上架, 下架, 设为公开`,
			),
			Commit: phrases(
				`permanently, and sign/approve, sign /the/this contract/document/agreement, accept /the/this offer/quote/bid, finish signing, 移交, 离职, 签字, 盖章, 挂号, 签署, 簽署, 签约, 批准, 审批/审核 通过, 驳回`,
			),
		},
		leadingVerbs: vocabulary{
			Pay:      phrases(`purchase, charge, sell, renew, top up, preorder, pre order`),
			Transfer: phrases(`transfer, wire, refund, payout`),
			Delete:   phrases(`ban, void, overwrite, truncate, disband`),
			Send:     phrases(`invite, broadcast`),
			Publish:  phrases(`post, tweet, repost, retweet, deploy, redeploy, merge, release, roll back, rollback`),
			Commit:   phrases(`approve, finalize, finalise, resign, certify`),
		},
		warnings: vocabulary{
			Pay: phrases(
				`will be charged/billed/debited/deducted, you /will pay, will leave your account, non refundable, not refundable, 将 扣除/扣款/扣费/收取, 不予/不可 退款/退还`,
			),
			Transfer: phrases(`will be transferred, your/this transfer`),
			Delete: phrases(
				`will be /permanently deleted/removed/erased/destroyed/overwritten/lost, stop/stops working, 永久 删除/丢失, 将被 删除/清除/覆盖`,
			),
			Send:    phrases(`will be sent/emailed/notified`),
			Publish: phrases(`will be published, visible to everyone`),
			Commit: phrases(`cannot/cant be undone/reversed/recovered/restored, can not be undone, irreversible, is permanent/final, no undo,
				can no longer change/edit, cannot/cant be changed/cancelled/canceled, legally binding, 不可/无法/不能 修改/更改,
				不可/无法/不能 恢复/撤销/撤回/找回, 不可逆, 無法 復原/恢復/撤銷`),
		},
		fields: vocabulary{
			Pay:      phrases(`card/cc number/num/no, cardnumber, cvc, cvv, csc, 卡号, 支付密码`),
			Transfer: phrases(`iban, payee, beneficiary, routing number, to account, 收款`),
			Send:     phrases(`recipient, recipients, bcc, subject, 收件人`),
		},
		operations: vocabulary{
			Pay:      phrases(`pay, payment, payments, charge, charges, purchase, buy, donate, place order`),
			Transfer: phrases(`transfer, transfers, withdraw, refund, payout`),
			Delete:   phrases(`delete, del, destroy, remove, purge, revoke, terminate`),
			Send:     phrases(`send, sendmail, invite`),
			Publish:  phrases(`publish, deploy, merge`),
			Commit:   phrases(`approve`),
		},
		harmless: phrases(`remove/delete /all/this filter/filters/formatting/sort/search/condition/coupon/selection/highlight/draft,
			remove /item from /my/your cart/basket/bag/wishlist/favorites/favourites/comparison,
			send/resend /me/you /a/the /new/verification/security/login/sms code/otp, send /me /a magic/login/reset link, send /me /a sign in link,
			 send to back, merge cells,
			发送/重发 /短信/手机 验证码, 發送/傳送 驗證碼, 重新发送, 清空/删除/移除 筛选/条件/搜索/输入/草稿, 支付宝, 支付寶, 已/待/未 支付/付款/删除/刪除/发送/發送/傳送/发布/發佈/退款/购买`),
		preparing: phrases(
			`view, show, see, hide, open, edit, manage, learn, how, why, what, about, search, find, filter, sort, copy, preview, review, new,
			back, go to, continue/proceed to, keep, dont, do not, no, not, undo, restore, select, choose, download, export, print,
			查看, 查询, 搜索, 筛选, 按, 编辑, 管理, 了解, 如何, 返回, 暂不, 不, 我的, 选择, 预览, 导出, 取消 删除/发送/支付`,
		),
		conjunctions: phrases(`and, 并, 並`),
		topics: phrases(`history, settings, options, methods, details, date, status, notes, policy, guide, help, logs, requests, preferences,
			记录, 記錄, 紀錄, 历史, 设置, 設定, 方式, 时间, 時間, 日期, 状态, 详情, 明细, 说明, 须知, 管理, 列表, 中心`),
		destroying: phrases(`delete, erase, purge, wipe, clear, permanently, 删除, 刪除, 清空, 彻底, 永久, 批量删除, 确认删除`),
		fillers:    phrases(`yes, confirm, and, bulk`),
		beforeVerb: phrases(`want/like/about/wish to, really`),
		assent: phrases(
			`ok, okay, yes, confirm, continue, proceed, submit, accept, agree, i agree/understand/am/accept, im sure, finish, complete, go ahead, do it,
			upgrade, subscribe, authorize, authorise, 确定, 确认, 確定, 確認, 是, 好, 继续, 繼續, 提交, 同意, 完成`,
		),
		preliminary: phrases(
			`continue/proceed to, continue shopping/editing, review, preview, search, filter, draft, cart, code, login, 继续 购物/编辑`,
		),
		notices: phrases(`cookie, cookies, successful, successfully, success, failed, has/have been, 成功, 失败, 失敗`),
		spending: phrases(
			`rent, back, pledge, tip, bid, order, book, reserve, subscribe, upgrade, unlock, join, give, fund, deposit, invest, boost,
			get, start, confirm, 开通, 開通, 订阅, 訂閱, 解锁, 升级, 支持, 赞赏, 预订, 确认`,
		),
		deciding: phrases(`cancel, yes cancel, confirm, 取消, 确认, 確認`),
		slight: phrases(
			`edit, editing, change, changes, upload, download, selection, reply, comment, email, password, address, identity, location,
			date, time, dates, and go/close/return/exit/continue, anyway, 关注, 關注, 收藏, 点赞, 赞, 选择, 選擇, 全选, 置顶, 编辑, 修改, 上传, 下载, 筛选, 静音, 地址, 密码, 信息, 登录, 添加`,
		),
		leaving:   phrases(`cancel, close, dismiss, got it, maybe, later, stay, skip, never mind, save, 取消, 关闭, 關閉, 我知道了, 知道了, 再想想, 稍后, 保存`),
		composers: phrases(`message, type/write/send/add a message/comment/reply, reply, 输入消息, 发消息, 发送消息, 写评论`),
	}
})
