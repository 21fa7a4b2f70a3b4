mock_provider "aws" {
  mock_data "aws_availability_zones" {
    defaults = { names = ["eu-west-1c", "eu-west-1a", "eu-west-1b"] }
  }
}

variables {
  name = "shop"
}

run "a_further_zone_moves_no_subnet_and_one_gateway_serves_all" {
  command = plan

  variables {
    zone_count = 3
    nat        = "single"
  }

  assert {
    condition     = aws_subnet.private[0].cidr_block == "10.0.128.0/19" && aws_subnet.private[2].availability_zone == "eu-west-1c"
    error_message = "Each zone must keep its own eighth."
  }

  assert {
    condition     = length(aws_nat_gateway.this) == 1 && length(aws_route.nat) == 3
    error_message = "Every private subnet must go out through the one gateway."
  }
}

run "more_zones_than_the_region_has_are_refused" {
  command = plan

  variables {
    zone_count = 4
  }

  expect_failures = [aws_vpc.this]
}
