package main

import (
	"context"
	"errors"
	"sync"

	"github.com/ruflo-go/ruflo/engine"
)

var (
	errSoldOut  = errors.New("there is not enough in stock")
	errDeclined = errors.New("the payment was refused")
)

// shop stands in for a database.
type shop struct {
	mutex         sync.Mutex
	stock, prices map[string]int
}

func newShop() *shop {
	return &shop{stock: map[string]int{"keyboard": 10, "cable": 50}, prices: map[string]int{"keyboard": 120, "cable": 8}}
}

// line is the `with` of reserve and release.
type line struct {
	SKU string `json:"sku"`
	Qty int    `json:"qty"`
}

// reserve takes the items out of stock and returns what they cost.
func (s *shop) reserve(_ context.Context, l line) (total int, err error) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if s.stock[l.SKU] < l.Qty {
		return 0, errSoldOut
	}
	s.stock[l.SKU] -= l.Qty
	return s.prices[l.SKU] * l.Qty, nil
}

// release puts the items back and returns how many are in stock.
func (s *shop) release(_ context.Context, l line) (left int, err error) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.stock[l.SKU] += l.Qty
	return s.stock[l.SKU], nil
}

// charge stands in for a payment provider, to which a real one would pass call.Key() so that a retry charges once.
func charge(ctx context.Context, call *engine.Call) error {
	var payment struct {
		Card   string
		Amount int
	}
	if err := call.Bind(&payment); err != nil {
		return err
	}
	switch payment.Card {
	case "declined":
		return engine.Permanent(errDeclined)
	case "slow":
		<-ctx.Done()
		return ctx.Err()
	}
	call.Log("charged %d", payment.Amount)
	call.Output(call.Key())
	return nil
}
