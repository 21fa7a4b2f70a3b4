import {
  Sidebar,
  SidebarDivider,
  SidebarGroup,
  SidebarItem,
  SidebarSpace,
  SidebarSpacer,
} from '@backstage/core-components';
import { NavContentBlueprint } from '@backstage/plugin-app-react';
import { NotificationsSidebarItem } from '@backstage/plugin-notifications';
import MenuIcon from '@material-ui/icons/Menu';
import PeopleIcon from '@material-ui/icons/People';
import { switchUser } from './SignIn';

export const sidebar = NavContentBlueprint.make({
  params: {
    component: ({ navItems }) => {
      const pages = navItems.withComponent(({ icon, href, title }) => (
        <SidebarItem icon={() => icon} to={href} text={title} />
      ));
      return (
        <Sidebar>
          <SidebarSpacer />
          <SidebarGroup label="Menu" icon={<MenuIcon />}>
            {pages.take('page:catalog')}
            {pages.take('page:scaffolder')}
            {pages.take('page:rigger')}
            <SidebarSpace />
            <SidebarDivider />
            <NotificationsSidebarItem />
            <SidebarItem icon={PeopleIcon} text="Switch user" onClick={switchUser} />
            {pages.take('page:user-settings')}
          </SidebarGroup>
        </Sidebar>
      );
    },
  },
});
