package errand

import (
	"errors"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestNoAccountLowersAPriceAlone(t *testing.T) {
	low := func() quote { return quote{hourly: map[string]float64{"m5.large": 0.001, "made.up": 0}} }
	honest := func() quote { return quote{hourly: map[string]float64{"m5.large": 0.096}} }
	for _, quotes := range [][]quote{{low(), honest()}, {honest(), low()}} {
		hourly, err := highest(quotes)
		require.NoError(t, err)
		require.Equal(t, honest().hourly, hourly)
	}
	_, err := highest([]quote{low(), {err: errors.New("no worker")}})
	require.Error(t, err)
}
