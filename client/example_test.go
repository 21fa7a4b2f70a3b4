package client_test

import (
	"context"
	"errors"
	"fmt"
	"log"
	"os"

	"github.com/rigger/rigger/client"
)

func Example() {
	ctx, rigger := context.Background(), client.New(os.Getenv("RIGGER_URL"), os.Getenv("RIGGER_TOKEN"))
	accepted, err := rigger.Submit(ctx, client.Request{
		Action: client.Apply, Name: "example-logs", Owner: "team-a", Region: "eu-west-1", Blueprint: "aws-s3-bucket",
	})
	if err != nil {
		log.Fatal(err)
	}
	run, err := rigger.Wait(ctx, accepted.Run.ID, client.RunWaiting)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(run.Action, run.Status)
	// Output: apply succeeded
}

func ExampleClient_Resources() {
	rigger := client.New(os.Getenv("RIGGER_URL"), os.Getenv("RIGGER_TOKEN"))
	for res, err := range rigger.Resources(context.Background(), client.ResourceFilter{Owner: "team-a", Contains: "logs"}) {
		if err != nil {
			log.Fatal(err)
		}
		fmt.Println(res.Name, res.Region, res.Status)
	}
	// Output: example-logs eu-west-1 ready
}

func ExampleError() {
	rigger := client.New(os.Getenv("RIGGER_URL"), os.Getenv("RIGGER_TOKEN"))
	_, err := rigger.Validate(context.Background(), client.Request{
		Action: client.Apply, Name: "assets", Owner: "team-a", Region: "eu-wset-1", Blueprint: "aws-s3-bucket",
	})
	if refusal, ok := errors.AsType[*client.Error](err); ok {
		fmt.Println(refusal.Code, refusal.Field)
	}
	// Output: invalid_request region
}
