package main

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"
	"time"
)

func checkout(t *testing.T, shop *shop, deadline time.Duration) func(order string) *httptest.ResponseRecorder {
	handler, err := newHandler(shop, deadline)
	if err != nil {
		t.Fatal(err)
	}
	return func(order string) *httptest.ResponseRecorder {
		response := httptest.NewRecorder()
		handler.ServeHTTP(response, httptest.NewRequest(http.MethodPost, "/checkout", strings.NewReader(order)))
		return response
	}
}

func TestStockLeavesOnlyWithAPaidOrder(t *testing.T) {
	for _, c := range []struct {
		order, answer string
		status, stock int
	}{
		{`{"sku": "keyboard", "qty": 2, "card": "4242424242"}`, `"total":240`, http.StatusOK, 8},
		{`{"sku": "keyboard", "card": "declined"}`, "payment was refused", http.StatusPaymentRequired, 10},
		{`{"sku": "keyboard", "card": "slow"}`, "time", http.StatusGatewayTimeout, 10},
		{`{"sku": "keyboard", "qty": 11, "card": "4242424242"}`, "not enough", http.StatusConflict, 10},
		{`{"sku": "keyboard", "qty": -1, "card": "4242424242"}`, "at least 1", http.StatusBadRequest, 10},
		{`{"sku": "keyboard"}`, "card", http.StatusBadRequest, 10},
		{`[]`, "object", http.StatusBadRequest, 10},
		{`{`, "JSON", http.StatusBadRequest, 10},
	} {
		shop, deadline := newShop(), time.Minute
		if c.status == http.StatusGatewayTimeout {
			deadline = 200 * time.Millisecond
		}
		got := checkout(t, shop, deadline)(c.order)
		if got.Code != c.status || !strings.Contains(got.Body.String(), c.answer) || shop.stock["keyboard"] != c.stock {
			t.Errorf("%s: %d %s, with %d in stock", c.order, got.Code, got.Body, shop.stock["keyboard"])
		}
	}
}

func TestRequestsShareOneProgram(t *testing.T) {
	shop := newShop()
	post := checkout(t, shop, time.Minute)
	var group sync.WaitGroup
	for range 20 {
		group.Go(func() { post(`{"sku": "cable", "card": "4242424242"}`) })
		group.Go(func() { post(`{"sku": "cable", "card": "declined"}`) })
	}
	group.Wait()
	if shop.stock["cable"] != 30 {
		t.Errorf("%d in stock, want 30", shop.stock["cable"])
	}
}
