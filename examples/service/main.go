// Command service shows ruflo inside a net/http server: each request runs a flow of Go tasks under a deadline.
//
//	go run ./examples/service
//	curl -d '{"sku": "keyboard", "qty": 2, "card": "4242424242"}' localhost:8080/checkout
//
// The card "declined" fails and the card "slow" runs out of time; either way the stock is given back.
package main

import (
	_ "embed"
	"encoding/json"
	"errors"
	"flag"
	"io"
	"log"
	"net/http"
	"time"

	"github.com/ruflo-go/ruflo/engine"
	"github.com/ruflo-go/ruflo/engine/flow"
	"github.com/ruflo-go/ruflo/engine/trace"
	"github.com/ruflo-go/ruflo/engine/value"
)

//go:embed checkout.yaml
var checkoutFlow []byte

func main() {
	address := flag.String("listen", "localhost:8080", "the address to serve on")
	deadline := flag.Duration("deadline", 2*time.Second, "how long a checkout may take")
	flag.Parse()
	handler, err := newHandler(newShop(), *deadline)
	if err != nil {
		log.Fatal(err)
	}
	log.Printf("POST an order to http://%s/checkout", *address)
	server := &http.Server{Addr: *address, Handler: handler, ReadTimeout: 10 * time.Second}
	log.Fatal(server.ListenAndServe())
}

// newHandler compiles the flow once. The program is then safe for any number of requests at a time.
func newHandler(shop *shop, deadline time.Duration) (http.Handler, error) {
	e := engine.New()
	e.Register("reserve", engine.Typed(shop.reserve))
	e.Register("release", engine.Typed(shop.release))
	e.Register("charge", charge)
	doc, err := flow.Parse(checkoutFlow)
	if err != nil {
		return nil, err
	}
	program, err := e.Compile(doc)
	if err != nil {
		return nil, err
	}
	mux := http.NewServeMux()
	mux.HandleFunc("POST /checkout", func(w http.ResponseWriter, r *http.Request) {
		order, err := readOrder(http.MaxBytesReader(w, r.Body, 1<<20))
		if err != nil {
			reply(w, http.StatusBadRequest, map[string]string{"error": err.Error()})
			return
		}
		// A client that hangs up cancels the run. As after the deadline, its undos finish before Run returns.
		result, err := program.Run(r.Context(), order, engine.Timeout(deadline), engine.TraceParent(r.Header.Get("Traceparent")))
		if err != nil {
			reply(w, statusOf(err), map[string]string{"error": err.Error()})
			return
		}
		reply(w, http.StatusOK, result.Output)
	})
	return mux, nil
}

// readOrder keeps long whole numbers exact, which decoding into a map[string]any would not.
func readOrder(body io.Reader) (value.Value, error) {
	text, err := io.ReadAll(body)
	if err != nil {
		return nil, err
	}
	return value.ParseJSON(text)
}

func statusOf(err error) int {
	_, refused := errors.AsType[*engine.InputError](err)
	failure, failed := errors.AsType[*engine.Error](err)
	switch {
	case refused || failed && failure.Code == "invalid":
		return http.StatusBadRequest
	case failed && failure.Kind == trace.KindTimeout:
		return http.StatusGatewayTimeout
	case errors.Is(err, errSoldOut):
		return http.StatusConflict
	case errors.Is(err, errDeclined):
		return http.StatusPaymentRequired
	}
	return http.StatusInternalServerError
}

func reply(w http.ResponseWriter, status int, body any) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	if err := json.NewEncoder(w).Encode(body); err != nil {
		log.Printf("cannot answer: %v", err)
	}
}
