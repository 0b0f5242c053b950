package tab

import (
	"cmp"
	"context"

	"github.com/chromedp/cdproto/emulation"

	"bsk/client"
	"bsk/extension/protocol"
)

const (
	iPhoneAgent = "Mozilla/5.0 (iPhone; CPU iPhone OS 17_0 like Mac OS X) AppleWebKit/605.1.15 (KHTML, like Gecko) " +
		"Version/17.0 Mobile/15E148 Safari/604.1"
	iPadAgent = "Mozilla/5.0 (iPad; CPU OS 17_0 like Mac OS X) AppleWebKit/605.1.15 (KHTML, like Gecko) " +
		"Version/17.0 Mobile/15E148 Safari/604.1"
	androidAgent = "Mozilla/5.0 (Linux; Android 10; K) AppleWebKit/537.36 (KHTML, like Gecko) Chrome/140.0.0.0 "
	touchPoints  = 5
)

func preset(name string) client.Emulation {
	device := func(width, height int, scale float64, agent string) client.Emulation {
		return client.Emulation{
			Width: width, Height: height, DeviceScaleFactor: scale, UserAgent: agent, Mobile: true, Touch: true, MaxTouchPoints: touchPoints,
		}
	}
	return map[string]client.Emulation{
		"iphone-14":         device(390, 844, 3, iPhoneAgent),
		"iphone-14-pro-max": device(430, 932, 3, iPhoneAgent),
		"iphone-se":         device(375, 667, 2, iPhoneAgent),
		"pixel-7":           device(412, 915, 2.625, androidAgent+"Mobile Safari/537.36"),
		"galaxy-s23":        device(360, 780, 3, androidAgent+"Mobile Safari/537.36"),
		"ipad-mini":         device(744, 1133, 2, iPadAgent),
		"galaxy-tab-s8":     device(800, 1280, 2, androidAgent+"Safari/537.36"),
	}[name]
}

// deviceOf lays the flags over their preset.
func deviceOf(p client.EmulateParams) (client.Emulation, error) {
	e := preset(p.Device)
	e.Width, e.Height, e.DeviceScaleFactor = cmp.Or(p.Width, e.Width), cmp.Or(p.Height, e.Height), cmp.Or(p.DPR, e.DeviceScaleFactor)
	e.UserAgent, e.AcceptLanguage = cmp.Or(p.UA, e.UserAgent), p.AcceptLanguage
	e.Mobile = (e.Mobile || p.Mobile) && !p.NoMobile
	e.Touch, e.MaxTouchPoints = (e.Touch || p.Touch || p.MaxTouchPoints > 0) && !p.NoTouch, 0
	if e.Touch {
		e.MaxTouchPoints = cmp.Or(p.MaxTouchPoints, touchPoints)
	}
	if e.Width > 0 {
		e.DeviceScaleFactor = cmp.Or(e.DeviceScaleFactor, 1)
	}
	problem := ""
	switch {
	case p.Off && p != client.EmulateParams{Off: true}:
		problem = "--off goes alone"
	case p == client.EmulateParams{}:
		problem = "give --device, other flags, or --off"
	case (p.Width == 0) != (p.Height == 0):
		problem = "--width and --height go together"
	case p.Mobile && p.NoMobile, p.NoTouch && (p.Touch || p.MaxTouchPoints > 0):
		problem = "a flag and its --no- form contradict each other"
	case e.Width == 0 && (p.DPR > 0 || p.Mobile):
		problem = "--dpr and --mobile need --device, or --width and --height"
	case e.AcceptLanguage != "" && e.UserAgent == "":
		problem = "--accept-language needs --ua or --device"
	default:
		return e, nil
	}
	return e, client.Errorf(client.InvalidParams, "%s", problem).WithHint("see `bsk emulate --help`")
}

// emulating returns the commands that put a device in place of any other. The extension keeps a
// tab attached unless the last of them clears the metrics.
func emulating(e client.Emulation) []protocol.Command {
	type params = map[string]any
	metrics := protocol.Command{Method: emulation.CommandClearDeviceMetricsOverride}
	if e.Width > 0 {
		metrics = protocol.Command{
			Method: emulation.CommandSetDeviceMetricsOverride,
			Params: params{"width": e.Width, "height": e.Height, "deviceScaleFactor": e.DeviceScaleFactor, "mobile": e.Mobile},
		}
	}
	others := []protocol.Command{
		{Method: emulation.CommandSetUserAgentOverride, Params: params{"userAgent": e.UserAgent, "acceptLanguage": e.AcceptLanguage}},
		{Method: emulation.CommandSetTouchEmulationEnabled, Params: params{"enabled": e.Touch, "maxTouchPoints": max(e.MaxTouchPoints, 1)}},
	}
	if e == (client.Emulation{}) {
		return append(others, metrics)
	}
	return append([]protocol.Command{metrics}, others...)
}

// Emulate makes the tab pose as another device.
func (t *Tab) Emulate(ctx context.Context, p client.EmulateParams) (client.EmulateResult, error) {
	device, err := deviceOf(p)
	if err != nil {
		return client.EmulateResult{}, err
	}
	commands := emulating(device)
	if _, err := t.askPage(ctx, commands...); err != nil {
		return client.EmulateResult{}, err
	}
	result := client.EmulateResult{TabID: t.ID, Cleared: p.Off}
	if p.Off {
		commands = nil
	} else {
		result.Applied = &device
	}
	if device.UserAgent != "" && t.URL() != "about:blank" {
		result.Note = "the server sees the new user agent from the next request on; `bsk reload` makes one"
	}
	t.mu.Change(func() { t.emulation = commands })
	return result, nil
}
