import { Content, Header, InfoCard, Page, ProxiedSignInPage } from '@backstage/core-components';
import { SignInPageBlueprint, type SignInPageProps } from '@backstage/plugin-app-react';
import Button from '@material-ui/core/Button';
import Grid from '@material-ui/core/Grid';
import Typography from '@material-ui/core/Typography';
import { useState } from 'react';

/** Where Backstage's own sign-in page remembers a choice. */
const CHOICE = '@backstage/core:SignInPage:provider';

/** Each is a provider in app-config.yaml and a user in org.yaml. */
const PEOPLE = [
  {
    provider: 'guest',
    title: 'Developer in team-a',
    text: 'Owns demo-vm. Ask for an m5.2xlarge to see a request wait for approval.',
    button: 'Enter',
  },
  {
    provider: 'team-b-member',
    title: 'Developer in team-b',
    text: "Has resources of their own, and can see team-a's but not change them.",
    button: 'Sign in to team-b',
  },
  {
    provider: 'admin',
    title: 'Administrator',
    text: 'Approves what the teams ask for, and adopts what exists outside Rigger.',
    button: 'Sign in as administrator',
  },
  {
    provider: 'reviewer',
    title: 'Second administrator',
    text: 'Approves what the first asks for, such as an adoption in prod.',
    button: 'Sign in as reviewer',
  },
];

/** Shows the sign-in page again, at the same address. */
export function switchUser() {
  localStorage.removeItem(CHOICE);
  window.location.reload();
}

/** Lets a visitor choose whom to be. */
export function SignIn({ onSignInSuccess }: SignInPageProps) {
  const [chosen, choose] = useState(() => localStorage.getItem(CHOICE));
  if (chosen && PEOPLE.some(person => person.provider === chosen)) {
    return (
      <ProxiedSignInPage
        provider={chosen}
        onSignInSuccess={identity => {
          localStorage.setItem(CHOICE, chosen);
          const signOut = identity.signOut.bind(identity);
          identity.signOut = () => {
            localStorage.removeItem(CHOICE);
            return signOut();
          };
          onSignInSuccess(identity);
        }}
      />
    );
  }
  return (
    <Page themeId="home">
      <Header title="Rigger demo" subtitle="Choose whom to be. You can switch at any time." />
      <Content>
        <Grid container spacing={3}>
          {PEOPLE.map(({ provider, title, text, button }) => (
            <Grid item xs={12} md={6} lg={3} key={provider}>
              <InfoCard
                title={title}
                variant="gridItem"
                actions={
                  <Button color="primary" variant="outlined" onClick={() => choose(provider)}>
                    {button}
                  </Button>
                }
              >
                <Typography>{text}</Typography>
              </InfoCard>
            </Grid>
          ))}
        </Grid>
      </Content>
    </Page>
  );
}

export const signInPage = SignInPageBlueprint.make({ params: { loader: async () => SignIn } });
