package e2e

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/rigger/rigger/client"
)

// cycle requires an empty plan, makes a change in place, and requires another.
func (s *stack) cycle(name, input string, value any) {
	s.t.Helper()
	require.Empty(s.t, s.do(action(name, client.Apply)).Plan.Changes)
	changed := s.doAsForecast(change(name, input, value)).Plan
	require.False(s.t, changed.Empty())
	require.Zero(s.t, changed.Destroy)
	require.Empty(s.t, s.do(action(name, client.Apply)).Plan.Changes)
}

func TestAQueueIsCreatedChangedAndDestroyed(t *testing.T) {
	s := sharedStack(t)
	s.doAsForecast(from("aws-sqs-queue", "orders", map[string]any{"max_receive_count": 5}))
	require.Equal(t, client.ByUse, s.get("orders").Charges[0].Basis)
	s.cycle("orders", "visibility_timeout_seconds", 120)
	s.do(action("orders", client.Destroy))
}

func TestADatabaseLivesInAVPCAndWaitsIfItsPriceIsUnknown(t *testing.T) {
	s := sharedStack(t)
	s.doAsForecast(from("aws-vpc", "shop-net", map[string]any{"cidr": "10.20.0.0/16", "nat": "Single"}))
	require.Equal(t, &client.Cost{MonthlyUSD: 36.5}, s.get("shop-net").Cost)
	s.cycle("shop-net", "zone_count", 3)

	database := from("aws-rds-postgres", "shop-db", map[string]any{"allowed_cidr_blocks": "10.20.0.0/16", "final_snapshot": false})
	database.References = map[string]string{"subnet_ids": "shop-net.private_subnet_ids"}
	s.doAsForecast(database)
	require.Equal(t, &client.Cost{MonthlyUSD: 13.98}, s.get("shop-db").Cost)
	secrets, err := s.a.Secrets(t.Context(), "shop-db")
	require.NoError(t, err)
	require.Regexp(t, `^postgres://owner:\w{40}@`, secrets["url"])
	s.cycle("shop-db", "storage_gb", 30)
	s.cycle("shop-db", "storage_gb", 400)

	large := s.await(s.submit(s.a, change("shop-db", "instance_class", "db.x2g.16xlarge")), client.RunWaiting)
	require.Contains(t, large.Approval.Reasons[0], "db.x2g.16xlarge")
	_, err = s.a.Cancel(t.Context(), large.ID)
	require.NoError(t, err)
	s.do(action("shop-db", client.Destroy))
	s.do(action("shop-net", client.Destroy))
}

func TestTheInstanceModuleTakesASubnetOfTheSamePlan(t *testing.T) {
	s := sharedStack(t)
	dir := folder(t, "blueprint.yaml", "name: hosted", "module/main.tf", `
		variable "name" {}
		variable "resource_id" {}
		resource "aws_vpc" "this" { cidr_block = "10.8.0.0/16" }
		resource "aws_subnet" "this" {
		  vpc_id            = aws_vpc.this.id
		  cidr_block        = "10.8.0.0/24"
		  availability_zone = "us-east-1a"
		}
		module "host" {
		  source        = "./host"
		  name          = var.name
		  resource_id   = var.resource_id
		  instance_type = "t3.micro"
		  subnet_id     = aws_subnet.this.id
		}`)
	require.NoError(t, os.CopyFS(filepath.Join(dir, "module", "host"), os.DirFS("../../templates/aws-ec2/module")))
	s.publish(dir)
	s.doAsForecast(from("hosted", "hosted", nil))
	require.Equal(t, &client.Cost{MonthlyUSD: 9.19, StoppedUSD: 1.6}, s.get("hosted").Cost)
	require.True(t, s.do(action("hosted", client.Apply)).Plan.Empty())
	s.do(action("hosted", client.Destroy))
}
