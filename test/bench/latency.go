package main

import (
	"io"
	"net"
	"sync/atomic"
	"time"
)

// link relays TCP connections as a long wire would: each byte arrives late, and a new connection costs a round trip.
type link struct {
	net.Listener
	roundTrip atomic.Int64
}

// startLink listens on loopback until it is closed, and relays to target.
func startLink(target string) (*link, error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, err
	}
	l := &link{Listener: listener}
	go func() {
		for {
			near, err := l.Accept()
			if err != nil {
				return
			}
			go l.relay(near, target)
		}
	}()
	return l, nil
}

func (l *link) setRoundTrip(d time.Duration) { l.roundTrip.Store(int64(d)) }

func (l *link) relay(near net.Conn, target string) {
	time.Sleep(time.Duration(l.roundTrip.Load()))
	far, err := net.Dial("tcp", target)
	if err != nil {
		_ = near.Close()
		return
	}
	go l.carry(far, near)
	l.carry(near, far)
}

// carry copies in one direction, and then closes the receiver. Bytes do not wait for those before them to arrive.
func (l *link) carry(to io.WriteCloser, from io.Reader) {
	type packet struct {
		data []byte
		due  time.Time
	}
	inFlight := make(chan packet, 1024)
	go func() {
		defer close(inFlight)
		for {
			data := make([]byte, 32<<10)
			n, err := from.Read(data)
			inFlight <- packet{data[:n], time.Now().Add(time.Duration(l.roundTrip.Load() / 2))}
			if err != nil {
				return
			}
		}
	}()
	for p := range inFlight {
		time.Sleep(time.Until(p.due))
		_, _ = to.Write(p.data) // The other direction hears of a broken connection too, and closes the sender.
	}
	_ = to.Close()
}
