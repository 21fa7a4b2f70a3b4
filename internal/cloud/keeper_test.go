package cloud

import (
	"context"
	"fmt"
	"maps"
	"math/rand/v2"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/rigger/rigger/internal/resource"
)

// issuer plays Vault and the watcher. Its tests run in a bubble, where time passes only while all goroutines sleep.
type issuer struct {
	life time.Duration
	// longest, if set, makes grants extensible up to that age.
	longest time.Duration

	mu    sync.Mutex
	fault error
	record
}

// record is what an issuer has done and heard.
type record struct {
	born, ends    map[string]time.Time
	told, revoked map[string]int
	delays        int
	lapses        []error
}

func keep(t *testing.T, life, longest time.Duration) (*issuer, *Keeper) {
	i := &issuer{life: life, longest: longest, record: record{
		born: map[string]time.Time{}, ends: map[string]time.Time{}, told: map[string]int{"0": 1}, revoked: map[string]int{},
	}}
	keeper, err := Keep(t.Context(), i, i.issue)
	require.NoError(t, err)
	t.Cleanup(func() {
		require.NoError(t, keeper.Close(t.Context()))
		require.NoError(t, keeper.Close(t.Context()))
		_, err := keeper.Credentials()
		require.Error(t, err)
		for key := range i.born {
			require.Equal(t, 1, i.revoked[key], "each grant is revoked once")
		}
	})
	return i, keeper
}

func (i *issuer) locked(do func()) {
	i.mu.Lock()
	defer i.mu.Unlock()
	do()
}

// seen returns a copy of the record, which the keeper goes on writing.
func (i *issuer) seen() record {
	i.mu.Lock()
	defer i.mu.Unlock()
	return record{maps.Clone(i.born), maps.Clone(i.ends), maps.Clone(i.told), maps.Clone(i.revoked), i.delays, i.lapses}
}

func (i *issuer) issue(context.Context) (Grant, error) {
	i.mu.Lock()
	defer i.mu.Unlock()
	if i.fault != nil {
		return Grant{}, i.fault
	}
	key := fmt.Sprint(len(i.born))
	grant := Grant{Keys: Keys{"key": key}, Revoke: func(context.Context) error {
		i.locked(func() { i.revoked[key]++ })
		return nil
	}}
	if i.life > 0 {
		grant.Expires = time.Now().Add(i.life)
	}
	i.born[key], i.ends[key] = time.Now(), grant.Expires
	if i.longest > 0 {
		grant.Extend = func(context.Context) (time.Time, error) {
			i.mu.Lock()
			defer i.mu.Unlock()
			if i.fault == nil {
				i.ends[key] = i.born[key].Add(min(time.Since(i.born[key])+i.life, i.longest))
			}
			return i.ends[key], i.fault
		}
	}
	return grant, nil
}

func (i *issuer) Renewed(keys Keys) { i.locked(func() { i.told[keys["key"]]++ }) }
func (i *issuer) Delayed(error)     { i.locked(func() { i.delays++ }) }
func (i *issuer) Lapsing(err error) { i.locked(func() { i.lapses = append(i.lapses, err) }) }

// fail has Vault refuse with an error, or with nil serve again.
func (i *issuer) fail(err error) { i.locked(func() { i.fault = err }) }

// use asks for keys now and then for a while, and requires them to work. It returns the last.
func (i *issuer) use(t *testing.T, keeper *Keeper, span time.Duration) (key string) {
	for range 20 {
		time.Sleep(span / 20)
		synctest.Wait()
		keys, err := keeper.Credentials()
		require.NoError(t, err)
		key = keys["key"]
		require.NotZero(t, i.seen().told[key], "the watcher hears of keys before they are used")
		require.True(t, i.life == 0 || time.Now().Before(i.seen().ends[key]))
	}
	return key
}

func sealed() error {
	return &resource.Error{Code: "vault_unavailable", Message: "Vault is sealed.", Hint: "Unseal it.", Temporary: true}
}

func TestKeysAlwaysWorkThroughShortOutages(t *testing.T) {
	for seed := range uint64(40) {
		synctest.Test(t, func(t *testing.T) {
			random := rand.New(rand.NewPCG(seed, 0))
			life := 10*time.Second + time.Duration(random.Int64N(int64(time.Hour)))
			i, keeper := keep(t, life, life*time.Duration(random.IntN(4)))
			for range 6 {
				i.use(t, keeper, life+time.Duration(random.Int64N(int64(life))))
				i.fail(sealed())
				i.use(t, keeper, time.Duration(random.Int64N(int64(life/4))))
				i.fail(nil)
			}
			require.Empty(t, i.seen().lapses, "seed %d", seed)
			require.Empty(t, i.seen().revoked, "a program may still hold any of them")
			require.Less(t, len(i.seen().born), 40, "seed %d", seed)
		})
	}
}

func TestNewKeysGetTimeToSpread(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		i, keeper := keep(t, time.Hour, 0)
		require.Equal(t, "0", i.use(t, keeper, 19*time.Minute))
		require.Len(t, i.seen().born, 1, "an ordinary run asks once")
		require.Equal(t, "0", i.use(t, keeper, 10*time.Minute))
		require.Len(t, i.seen().born, 2)
		require.Equal(t, "1", i.use(t, keeper, 2*time.Minute))
	})
}

func TestAnIdentityIsKeptForAsLongAsVaultAllows(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		i, keeper := keep(t, time.Hour, 4*time.Hour)
		require.Equal(t, "0", i.use(t, keeper, 3*time.Hour))
		require.Equal(t, 1, i.seen().told["0"], "the same keys are no news")
		require.Equal(t, "1", i.use(t, keeper, 2*time.Hour))
	})
}

func TestKeysWithNoEndFollowARotationAndNeverLapse(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		i, keeper := keep(t, 0, 0)
		require.Equal(t, "1", i.use(t, keeper, 90*time.Second))
		i.fail(sealed())
		require.Equal(t, "1", i.use(t, keeper, 6*time.Hour))
		require.Empty(t, i.seen().lapses)
	})
}

func TestALongOutageIsAnnouncedInTimeToStop(t *testing.T) {
	for _, cause := range []error{sealed(), resource.Errorf("vault_denied", "Vault denied access.")} {
		synctest.Test(t, func(t *testing.T) {
			i, keeper := keep(t, time.Hour, 0)
			i.fail(cause)
			i.use(t, keeper, 53*time.Minute)
			require.Empty(t, i.seen().lapses)
			i.use(t, keeper, 2*time.Minute)
			require.Equal(t, 1, i.seen().delays)
			require.Len(t, i.seen().lapses, 1)
			require.Equal(t, CodeLapsed, resource.CodeOf(i.seen().lapses[0]))
			require.ErrorContains(t, i.seen().lapses[0], resource.MessageOf(cause))
			require.Equal(t, resource.IsFinal(cause), resource.IsFinal(i.seen().lapses[0]))

			time.Sleep(6 * time.Minute)
			_, err := keeper.Credentials()
			require.Equal(t, CodeLapsed, resource.CodeOf(err))
			i.fail(nil)
			require.Equal(t, "1", i.use(t, keeper, 5*time.Minute), "what puts things right afterwards has keys again")
		})
	}
}

func TestARenewalThatHangsDelaysNeitherTheAlarmNorTheEnd(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		i, began := &issuer{}, time.Now()
		keeper, err := Keep(t.Context(), i, func(ctx context.Context) (Grant, error) {
			if time.Since(began) > 0 {
				<-ctx.Done()
			}
			return Grant{Expires: began.Add(time.Hour)}, ctx.Err()
		})
		require.NoError(t, err)
		time.Sleep(55 * time.Minute)
		require.NoError(t, keeper.Close(t.Context()))
		require.Len(t, i.seen().lapses, 1)
		require.False(t, resource.IsFinal(i.seen().lapses[0]))
	})
}
