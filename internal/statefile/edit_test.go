package statefile_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/rigger/rigger/internal/statefile"
)

func TestObjectsComeAndGoByTheirAddress(t *testing.T) {
	addresses := []string{"aws_vpc.this", "aws_vpc.this_too[0]", `module.a["x.y"].aws_subnet.this["a].b"]`, "aws_eip.nat[0]", "aws_eip.nat[1]"}
	var data []byte
	put := func(address, id string) {
		var err error
		data, err = statefile.With(data, statefile.Made{Address: address, Attributes: fmt.Appendf(nil, `{"id": %q}`, id)}, true)
		require.NoError(t, err)
	}
	held := func() (all []string) {
		state, err := statefile.Read(data)
		require.NoError(t, err)
		for _, object := range state.Objects {
			all = append(all, object.Address+map[bool]string{true: " deposed " + object.ID}[object.Deposed])
		}
		return all
	}
	for _, address := range addresses {
		put(address, "first")
	}
	require.Equal(t, addresses, held())
	put("aws_vpc.this", "second")
	require.Equal(t, []string{"aws_vpc.this deposed first", "aws_vpc.this"}, held()[:2])

	for _, step := range []struct {
		address string
		removed []string
	}{{"aws_vpc.this", addresses[:1]}, {"aws_vpc", nil}, {"module.a", nil}, {addresses[2], addresses[2:3]}, {"aws_eip.nat", addresses[3:]}} {
		next, removed, err := statefile.Without(data, step.address)
		require.NoError(t, err)
		require.Equal(t, step.removed, removed)
		data = next
	}
	require.Equal(t, addresses[1:2], held())
	_, err := statefile.With(data, statefile.Made{Address: "aws_vpc"}, false)
	require.ErrorContains(t, err, "not the address")
}
