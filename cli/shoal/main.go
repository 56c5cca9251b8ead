// Command shoal runs a peer, or SQL against a mesh or on its own.
package main

import (
	"context"
	"os"
	"os/signal"
	"syscall"

	"shoal/cli"
	"shoal/node"
)

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), syscall.SIGTERM)
	context.AfterFunc(ctx, stop) // a second signal ends the process at once
	os.Exit(cli.Run(ctx, os.Args[1:], cli.Process{In: os.Stdin, Out: os.Stdout, Log: os.Stderr, Getenv: os.Getenv, Tune: node.TuneRuntime}))
}
