-- Makes the role as which facetd reads Superset's metadata, with no privilege to spare.
--
--     psql -d superset -f role.sql [-v role=facetd] [-v access=read|links|write]
--     psql -d superset -c '\password facetd'
--
-- read    only reads; the default
-- links   also stores permalinks
-- write   also makes, changes and deletes charts, dashboards and datasets
--
-- Run it as a superuser, or as the owner of Superset's tables if the role exists or the owner
-- may create it.  It replaces the role's privileges in Superset's schema, so run it again to
-- change the access, and after each upgrade of Superset.
--
-- It also makes the empty schema facetd, for the tables that `facetd migrate` adds as that role.
-- A schema that is already in use is left as it is.

\set ON_ERROR_STOP on
\set QUIET on
\if :{?role} \else \set role facetd \endif
\if :{?access} \else \set access read \endif

BEGIN;
SET LOCAL facetd.grantee = :'role';
SET LOCAL facetd.access = :'access';

DO $$
DECLARE
    -- Superset's role can put functions and types on the search_path, so that serves only to find
    -- its tables. Everything is qualified until the path is replaced.
    dashboards pg_catalog.regclass := pg_catalog.to_regclass('dashboards');
    users pg_catalog.regclass := pg_catalog.to_regclass('ab_user');
    grantee pg_catalog.text := pg_catalog.current_setting('facetd.grantee');
    level pg_catalog.int4;
    home pg_catalog.regnamespace;
    owner pg_catalog.regrole;
    needed pg_catalog.record;
BEGIN
    SET LOCAL search_path = pg_catalog, pg_temp;
    level := array_position('{read,links,write}', lower(current_setting('facetd.access')));
    SELECT relnamespace, relowner INTO home, owner FROM pg_class
        WHERE oid = dashboards AND users IS NOT NULL;
    IF level IS NULL THEN
        RAISE 'access must be read, links or write';
    ELSIF home IS NULL THEN
        RAISE 'Superset''s tables are not in the database "%", or not on the search_path',
            current_database();
    ELSIF NOT pg_has_role(owner, 'USAGE') THEN
        RAISE 'run this as a superuser or as %, who owns Superset''s tables', owner;
    END IF;

    IF NOT EXISTS (SELECT FROM pg_roles WHERE rolname = grantee) THEN
        EXECUTE format('CREATE ROLE %I LOGIN', grantee);
    ELSIF pg_has_role(grantee, owner, 'MEMBER') THEN
        RAISE 'the role "%" has the rights of the tables'' owner; name another', grantee;
    END IF;
    EXECUTE format('REVOKE ALL ON ALL TABLES IN SCHEMA %s FROM %I', home, grantee);
    EXECUTE format('REVOKE ALL ON ALL SEQUENCES IN SCHEMA %s FROM %I', home, grantee);
    EXECUTE format('GRANT CONNECT ON DATABASE %I TO %I', current_database(), grantee);
    EXECUTE format('GRANT USAGE ON SCHEMA %s TO %I', home, grantee);
    IF home::text <> 'public' THEN
        EXECUTE format('ALTER ROLE %I IN DATABASE %I SET search_path = %s',
            grantee, current_database(), home);
    END IF;

    -- The tables of every release; those that this one lacks drop out.
    FOR needed IN
        SELECT privileges, relation, to_regclass(format('%s.%I', home, name || '_id_seq')) AS ids
        FROM (VALUES
            -- Neither password hashes nor the logins of tunnels.
            (1, 'SELECT (id, username, first_name, last_name, email, active)', 'ab_user'),
            (1, 'SELECT (user_id, lookup_hash, scopes, active, revoked_on, expires_on)',
                'ab_api_key'),
            (1, 'SELECT (database_id)', 'ssh_tunnels'),
            -- Optional: searches rank what many people view higher.
            (1, 'SELECT (dttm, user_id, dashboard_id, slice_id)', 'logs'),
            -- Optional: the two tools that read saved queries.
            (1, 'SELECT (id, uuid, label, db_id, catalog, schema, sql, description, created_by_fk,
                created_on, changed_on)', 'saved_query'),
            (1, 'SELECT', 'ab_group_role ab_permission ab_permission_view
                ab_permission_view_role ab_role ab_user_group ab_user_role ab_view_menu
                alembic_version chart_editors chart_viewers dashboard_editors dashboard_roles
                dashboard_slices dashboard_user dashboard_viewers dashboards dbs
                embedded_dashboards favstar key_value rls_filter_roles rls_filter_subjects
                rls_filter_tables row_level_security_filters slice_user slices sql_metrics
                sqlatable_editors sqlatable_user subjects table_columns tables tag tagged_object'),
            (2, 'INSERT, UPDATE', 'key_value'),
            (3, 'INSERT, UPDATE, DELETE', 'dashboards slices sql_metrics table_columns tables'),
            (3, 'INSERT', 'chart_editors chart_viewers embedded_dashboards slice_user
                sqlatable_editors sqlatable_user subjects tag'),
            (3, 'INSERT, DELETE', 'dashboard_editors dashboard_roles dashboard_slices
                dashboard_user dashboard_viewers tagged_object'),
            -- What stands in the way of a deletion, or of putting a dashboard back.
            (3, 'SELECT (id)', 'themes'),
            (3, 'SELECT (chart_id, dashboard_id)', 'report_schedule'),
            (3, 'SELECT (welcome_dashboard_id)', 'user_attribute')
        ) AS grants (since, privileges, names), regexp_split_to_table(names, '\s+') AS name,
            to_regclass(format('%s.%I', home, name)) AS relation
        WHERE since <= level AND relation IS NOT NULL
    LOOP
        EXECUTE format('GRANT %s ON %s TO %I', needed.privileges, needed.relation, grantee);
        IF needed.privileges LIKE 'INSERT%' AND needed.ids IS NOT NULL THEN
            EXECUTE format('GRANT USAGE ON %s TO %I', needed.ids, grantee);
        END IF;
    END LOOP;

    -- Whoever can write these tables can sign in as anyone, so a second role gets nothing here.
    IF to_regnamespace('facetd') IS NULL THEN
        BEGIN
            CREATE SCHEMA facetd;
        EXCEPTION WHEN insufficient_privilege THEN
            RAISE WARNING 'sign-in needs the schema facetd, which only a superuser or the '
                'database''s owner can make; run this again as one of those';
        END;
    END IF;
    IF EXISTS (SELECT FROM pg_namespace n WHERE nspname = 'facetd' AND pg_has_role(nspowner, 'USAGE')
            AND NOT EXISTS (SELECT FROM pg_class WHERE relnamespace = n.oid)) THEN
        EXECUTE format('GRANT USAGE, CREATE ON SCHEMA facetd TO %I', grantee);
    END IF;
END
$$;

COMMIT;
\echo The role :role has :access access.
