package postgres

import (
	"context"
	"errors"
	"fmt"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
)

// session is the connection of one View or Update, which it takes on first use.
type session struct {
	ctx    context.Context
	driver *Driver
	pool   *pgxpool.Pool
	conn   *pgxpool.Conn
	// alone says to keep other commits waiting, from before the snapshot to the end.
	alone bool
	// failure ends the session, as its snapshot is lost.
	failure error
}

func (s *session) inTransaction() bool {
	const idle = 'I'
	return s.conn != nil && s.conn.Conn().PgConn().TxStatus() != idle
}

// takeSnapshot queues the start of the transaction that reads, unless it has begun.
func (s *session) takeSnapshot(batch *pgx.Batch) {
	const begin = "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY"
	if s.inTransaction() {
		return
	}
	statements := []string{begin}
	if s.alone {
		statements = []string{"BEGIN", lockAloneSQL, "COMMIT", begin, patienceSQL}
	}
	for _, statement := range statements {
		batch.Queue(statement)
	}
}

// send runs a batch of statements in one round trip.
func (s *session) send(batch *pgx.Batch) error {
	if s.failure == nil {
		s.failure = s.try(batch)
	}
	return s.failure
}

func (s *session) try(batch *pgx.Batch) (err error) {
	if err := errors.Join(s.ctx.Err(), s.driver.outage.cause()); err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(s.ctx, s.driver.timeout)
	defer cancel()
	if s.conn == nil {
		if s.conn, err = s.pool.Acquire(ctx); err != nil {
			return s.classify(fmt.Errorf("waiting for a connection: %w", err))
		}
	}
	return s.classify(s.conn.SendBatch(ctx, batch).Close())
}

// end gives the connection back, with no transaction open and no lock held.
func (s *session) end() {
	if s.conn == nil {
		return
	}
	defer s.conn.Release()
	var undo string
	if s.inTransaction() {
		undo = "ROLLBACK;"
	}
	if s.alone {
		undo += "SELECT pg_advisory_unlock_all()"
	}
	if undo == "" {
		return
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(s.ctx), connectTimeout)
	defer cancel()
	if _, err := s.conn.Exec(ctx, undo); err != nil {
		_ = s.conn.Conn().Close(ctx) // That undoes it too.
	}
}
